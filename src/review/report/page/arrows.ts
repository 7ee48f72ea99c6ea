const DIRECTIONS = new Map([
  ['ArrowLeft', [-1, 0]],
  ['ArrowRight', [1, 0]],
  ['ArrowUp', [0, -1]],
  ['ArrowDown', [0, 1]],
]);

/** How far `to` lies in a direction, with a sideways step counting for more. Infinite where it lies behind. */
function distance(from: DOMRect, to: DOMRect, [x = 0, y = 0]: readonly number[]): number {
  const gaps = [to.left - from.right, from.left - to.right, to.top - from.bottom, from.top - to.bottom];
  const [right = 0, left = 0, below = 0, above = 0] = gaps;
  const ahead = x > 0 ? right : x < 0 ? left : y > 0 ? below : above;
  const aside = Math.max(0, 2 + (x === 0 ? Math.max(right, left) : Math.max(below, above)));
  const drift = Math.abs(x === 0 ? to.left - from.left : to.top - from.top);
  return ahead < -1 ? Number.POSITIVE_INFINITY : ahead + 4 * aside + drift / 100;
}

/** Makes the buttons in `area` one stop for Tab, and moves between them with the arrow keys. */
export function steerByArrows(area: HTMLElement): void {
  area.addEventListener('focusin', ({ target }) => {
    if (!(target instanceof HTMLButtonElement)) return;
    area.querySelector('[tabindex="0"]')?.setAttribute('tabindex', '-1');
    target.tabIndex = 0;
  });
  area.addEventListener('keydown', (event) => {
    const direction = DIRECTIONS.get(event.key);
    if (!direction || event.altKey || event.metaKey) return;
    event.preventDefault();
    const from = (event.target as HTMLElement).getBoundingClientRect();
    const [nearest] = [...area.querySelectorAll('button')]
      .filter((button) => button !== event.target)
      .map((button) => ({ button, far: distance(from, button.getBoundingClientRect(), direction) }))
      .filter(({ far }) => Number.isFinite(far))
      .sort((a, b) => a.far - b.far);
    nearest?.button.focus();
  });
}
