import type { NameTree } from '../patterns/file-tree.ts';
import { words } from '../patterns/names.ts';
import { foldCase } from '../patterns/wildcard.ts';
import { nameOf } from '../util/paths.ts';
import { editDistance } from '../util/words.ts';

/** People name these before they exist, and they are spelt right however close a neighbour is. */
const USUAL_NAMES = words(`
  .env .envrc .venv .npmrc .nvmrc .netrc .yarnrc .pypirc .secrets secrets credentials certs keys .git .github .gitlab
  .vscode .claude .codex .next .nuxt build dist vendor target coverage node_modules`);

/** Whether one name looks like a slip for the other, and not like another word or another version. */
function isSlip(written: string, real: string): boolean {
  if (written.normalize() === real.normalize()) return true;
  const withoutDigits = (name: string): string => name.replace(/\d+/g, '');
  if (USUAL_NAMES.includes(written) || written.startsWith('.env.') || withoutDigits(written) === withoutDigits(real)) {
    return false;
  }
  const stem = (name: string): string => name.replace(/(?<=.)\.\w+$/, '');
  const length = Math.min(stem(written).length, stem(real).length);
  const distance = editDistance(written, real, length >= 9 ? 2 : 1);
  if (distance === Infinity) return false;
  if (length >= 6 || stem(written) === stem(real)) return true;
  // Short words lie close together, so only a swap or a letter more or less counts.
  const letters = (name: string): string => [...name].sort().join('');
  return length >= 3 && (written.length === real.length ? letters(written) === letters(real) : written[0] === real[0]);
}

/** The pattern with each plain name that is missing replaced by its near neighbour, if all have one. */
export function corrected(pattern: string, start: NameTree | undefined, fold = foldCase): string | undefined {
  const steps = pattern.split('/');
  let node = start;
  for (const [index, step] of steps.entries()) {
    if (step === '') continue;
    if (/[*?[\\]/.test(step)) break;
    const exact = node?.children.get(fold(step));
    node = exact ?? [...(node?.children ?? [])].find(([real]) => isSlip(foldCase(step), foldCase(real)))?.[1];
    if (!node) return undefined;
    if (!exact) steps[index] = nameOf(node.path).replace(/[[\]*]/g, '\\$&');
  }
  return steps.join('/') === pattern ? undefined : steps.join('/');
}
