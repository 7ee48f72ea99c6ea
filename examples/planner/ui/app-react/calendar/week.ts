const DAY = 24 * 60 * 60 * 1000;

/** The seven dates, from Monday, of the week that holds `date`. */
export function weekOf(date: string): string[] {
  const day = new Date(date);
  const monday = day.getTime() - ((day.getUTCDay() + 6) % 7) * DAY;
  return Array.from({ length: 7 }, (_, offset) => new Date(monday + offset * DAY).toISOString().slice(0, 10));
}
