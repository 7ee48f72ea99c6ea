import { secretFiles } from '../../facts/secret-files.ts';
import type { Session } from '../../model/session.ts';
import { escapePattern } from '../../patterns/path-pattern.ts';
import { translateGlob } from '../../policy/user-glob.ts';
import { cachedFor } from '../../util/collections.ts';
import { isInside } from '../../util/paths.ts';
import { sample } from '../../util/words.ts';
import { type Check, denyAdvice, isAboutRepository, type LoadedProject, rootSessionOf } from '../project.ts';

/** The secret files, less those that the config pins as readable, which is the team's own decision. */
const secretsOf = cachedFor(async ({ snapshot, config }: LoadedProject) => {
  const secrets = await secretFiles(snapshot);
  const paths = secrets.map(({ path }) => path).sort();
  const pins = Object.entries(config?.readPins ?? {}).filter(([, verdict]) => verdict === 'allow');
  const pinned = new Set(pins.flatMap(([glob]) => translateGlob(glob, paths, 'allow').files));
  return secrets.filter(({ path }) => !pinned.has(path));
});

export const readableSecret: Check = {
  id: 'readable-secret',
  stage: 'effect',
  needsRepository: true,
  summary: 'an env file, key or credential in the working tree that the agent can read',
  explanation:
    'Reading inside the project needs no permission, even for a file that git ignores, and what is read goes to the model. Files in tests and examples, and certificates, are not reported. A warning.',
  async *run(session, linter, project) {
    if (!isAboutRepository(session)) return;
    const canRead = (each: Session, target: string): boolean =>
      each.decide({ kind: 'read', target }).verdict === 'allow';
    // A file that is open from the root too is reported once, there.
    const root = session.folder === '' ? undefined : rootSessionOf(project, session);
    const open = (await secretsOf(project)).filter(
      ({ path }) => isInside(session.folder, path) && canRead(session, path) && !(root && canRead(root, path)),
    );
    if (!open[0]) return;
    const { path: target, what } = open[0];
    const paths = open.map(({ path }) => path);
    const advice = denyAdvice(session, linter, 'read', paths.map(escapePattern));
    yield {
      severity: 'warning',
      place: advice.place,
      message: `${session.agent.title} can read ${sample(paths)} with no prompt`,
      label: `nothing here hides ${open.length > 1 ? 'them' : `${what.endsWith('s') ? 'these' : 'this'} ${what}`}`,
      help: advice.text,
      witness: { kind: 'read', target },
      isLocal: open.every(({ isIgnored }) => isIgnored),
    };
  },
};
