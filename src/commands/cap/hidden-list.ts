// A breach names a line of the list, and `cap run` is free and outside the sandbox. So it must not read for the agent.
import { AGENTS } from '../../agents/index.ts';
import { secretKind } from '../../catalog/secrets.ts';
import type { CommonOptions } from '../../model/api.d.ts';
import { SCOPES } from '../../model/settings.ts';
import { PermsError } from '../../util/errors.ts';
import { relativeInside, resolvePath } from '../../util/paths.ts';
import { openWorkspace, userPath } from '../shared/workspace.ts';

export async function refuseHiddenList(
  options: CommonOptions & { readonly targets: string },
  envFile: string | undefined,
): Promise<void> {
  const workspace = await openWorkspace(options);
  const { snapshot, context } = workspace;
  const realOf = (path: string): string => snapshot.realPath(resolvePath(context.root, path));
  const given = userPath(workspace, options.targets);
  const real = realOf(given);
  let isHidden =
    secretKind(relativeInside(context.root, real) ?? real) !== undefined ||
    (envFile !== undefined && real === realOf(envFile));
  for (const agent of AGENTS) {
    const settings = await agent.read(snapshot, context, SCOPES);
    const decisions = [given, real].map((target) => agent.decide(settings, { kind: 'read', target }, context));
    isHidden ||= decisions.some(({ verdict, rule }) => verdict !== 'allow' && rule !== undefined);
  }
  if (isHidden)
    throw new PermsError(
      `${options.targets} is not the approved list, and is a secret or hidden from the agent, so none of it is shown`,
      'nothing was done',
    );
}
