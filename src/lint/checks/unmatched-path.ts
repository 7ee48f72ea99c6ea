import { AGENTS } from '../../agents/index.ts';
import { asIfLoaded, caselessTree, exactTree, isGenerated, nodeUnder } from '../../agents/shared/linting.ts';
import type { NameTree } from '../../patterns/file-tree.ts';
import { words } from '../../patterns/names.ts';
import { foldCase } from '../../patterns/wildcard.ts';
import { nameOf } from '../../util/paths.ts';
import { editDistance } from '../../util/words.ts';
import type { Check } from '../project.ts';

/** People write rules for these before they exist, so they are no typos, however similar an existing name is. */
const USUAL_NAMES = words(`
  .env .envrc .venv .npmrc .nvmrc .netrc .yarnrc .pypirc .secrets secrets credentials certs keys .git .github .gitlab
  .vscode .next .nuxt build dist vendor target coverage node_modules`);

/** Whether `written` looks like a typo for `real`, and not like another word or another version. */
function isTypo(written: string, real: string): boolean {
  if (written.normalize() === real.normalize()) return true;
  const withoutDigits = (name: string): string => name.replace(/\d+/g, '');
  const isUsual = USUAL_NAMES.includes(written) || AGENTS.some(({ manifest }) => manifest.folder === written);
  if (isUsual || written.startsWith('.env.') || withoutDigits(written) === withoutDigits(real)) return false;
  const stem = (name: string): string => name.replace(/(?<=.)\.\w+$/, '');
  const length = Math.min(stem(written).length, stem(real).length);
  if (editDistance(written, real, length >= 9 ? 2 : 1) === Infinity) return false;
  if (length >= 6 || stem(written) === stem(real)) return true;
  // Many short words differ by one letter, so only swapped letters, or one more or fewer, count.
  const letters = (name: string): string => [...name].sort().join('');
  return length >= 3 && (written.length === real.length ? letters(written) === letters(real) : written[0] === real[0]);
}

/** `src/paymnets/**` becomes `src/payments/**`. Undefined where nothing is misspelt, or a missing name resembles none. */
function corrected(pattern: string, start: NameTree | undefined, fold: (name: string) => string): string | undefined {
  const steps = pattern.split('/');
  let node = start;
  for (const [index, step] of steps.entries()) {
    if (step === '') continue;
    if (/[*?[\\]/.test(step)) break;
    const exact = node?.children.get(fold(step));
    node = exact ?? [...(node?.children ?? [])].find(([real]) => isTypo(foldCase(step), foldCase(real)))?.[1];
    if (!node) return undefined;
    if (!exact) steps[index] = nameOf(node.path).replace(/[[\]*]/g, '\\$&');
  }
  return steps.join('/') === pattern ? undefined : steps.join('/');
}

export const unmatchedPath: Check = {
  id: 'unmatched-path',
  stage: 'text',
  needsRepository: true,
  summary: 'a path that matches nothing, and nearly matches something',
  explanation:
    'A rule for something that is not there yet is fine, so only a near miss of a real path is reported, and only while no other rule does the job for that path. An error in a deny or an ask, and a warning in an allow.',
  async *run(written, { paths }, project) {
    if (!paths) return;
    const session = asIfLoaded(written);
    const fold = paths.ignoresCase ? foldCase : (name: string): string => name;
    const tree = await (paths.ignoresCase ? caselessTree : exactTree)(project.snapshot);
    for (const { rule, pattern } of paths.patterns(session)) {
      const near = corrected(pattern, nodeUnder(tree, session.folder, fold), fold);
      if (near === undefined || rule.file.scope === 'user' || isGenerated(project, rule)) continue;
      const finding = await paths.describeTypo(session, rule, near, project);
      if (finding?.witness) yield { ...finding, isRisky: true };
    }
  },
};
