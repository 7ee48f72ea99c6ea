import { secretFiles } from '../../facts/secret-files.ts';
import { escapePattern } from '../../patterns/path-pattern.ts';
import { isInside } from '../../util/paths.ts';
import { sample } from '../../util/words.ts';
import { type Check, claudeExample, type Finding } from '../check.ts';
import { type Project, subjectsOf } from '../project.ts';

/** A file that the config pins readable is the team's own decision. */
async function pinnedReadable({ config }: Project, paths: readonly string[]): Promise<Set<string>> {
  const globs = Object.entries(config?.readPins ?? {}).filter(([, verdict]) => verdict === 'allow');
  if (globs.length === 0) return new Set();
  const { translateGlob } = await import('../../policy/user-glob.ts');
  return new Set(globs.flatMap(([glob]) => translateGlob(glob, paths.toSorted(), 'allow').files));
}

export const readableSecret: Check = {
  id: 'readable-secret',
  stage: 'effect',
  summary: 'an env file, key or credential in the working tree that the agent can read',
  explanation:
    'Reading inside the project needs no permission, even for a file that git ignores, and what is read goes to the model. Files in tests and examples, and certificates, are not reported. A warning.',
  example: claudeExample({ allow: ['Bash(npm test)'] }, { '.env': '' }),
  async run(project): Promise<Finding[]> {
    const subjects = subjectsOf(project).filter((subject) => subject.isOfRepository);
    const all = subjects.length > 0 ? await secretFiles(project.snapshot) : [];
    const pinned = await pinnedReadable(
      project,
      all.map(({ path }) => path),
    );
    return subjects.flatMap((subject) => {
      const open = all.filter(
        ({ path }) =>
          isInside(subject.folder, path) &&
          !pinned.has(path) &&
          subject.decide({ kind: 'read', target: path }).verdict === 'allow',
      );
      const paths = open.map(({ path }) => path);
      if (!open[0]) return [];
      const advice = subject.adviseDeny('read', paths.map(escapePattern));
      return {
        agent: subject.agent.id,
        severity: 'warning',
        place: advice.place,
        message: `${subject.agent.title} can read ${sample(paths)} with no prompt`,
        label: `nothing here hides ${open.length > 1 ? 'them' : `this ${open[0].what}`}`.replace(
          /this (.*s)$/,
          'these $1',
        ),
        help: advice.text,
        witness: { kind: 'read', target: open[0].path },
        isLocal: open.every(({ isIgnored }) => isIgnored),
      };
    });
  },
};
