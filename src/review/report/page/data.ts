import type { ReportData, Ruling, Rulings } from '../types.ts';

export const data: ReportData = JSON.parse(document.getElementById('data')?.textContent ?? '');

export function rulingOf(rulings: Rulings, agent: number): Ruling {
  return data.rulings[rulings[agent] as number] as Ruling;
}
