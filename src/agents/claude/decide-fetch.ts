import type { Decision } from '../../model/agent.ts';
import { ANY_FOLDERS, type Glob, matchesGlob, type Step } from '../../patterns/glob.ts';
import { STAR, starPattern } from '../../patterns/wildcard.ts';
import { PermsError } from '../../util/errors.ts';
import { isDocumentationHost } from './documentation-hosts.ts';
import type { ClaudeRule } from './rule.ts';
import { firstRuling, matchesBy, unmatched } from './ruling.ts';
import { rulesFor, type Session, wholeToolRules } from './session.ts';

/** A star stays within one label as it does within one folder, so a host is matched as a path with this last step. */
const HOST_END = '$';

function labelsOf(host: string): string[] {
  return host.toLowerCase().replace(/\.$/, '').split('.');
}

/** The host that such a path stands for, if it is one that a URL can have. */
export function hostOfPath(path: string): string | undefined {
  const host = path.slice(0, -`/${HOST_END}`.length).replaceAll('/', '.');
  return path.endsWith(`/${HOST_END}`) && URL.parse(`https://${host}/`)?.hostname === host ? host : undefined;
}

/** The hosts that a WebFetch rule matches. Without `domain:`, or with a port or a path, it matches none. */
export function hostGlob({ content }: ClaudeRule): Glob | undefined {
  const domain = /^domain:((?:\[[\da-f:]+\])|[^/:\s]+)$/i.exec(content ?? '')?.[1];
  if (domain === undefined || !content?.startsWith('domain:')) return undefined;
  const [first = '', ...others] = labelsOf(domain);
  const start: Step[] = first === '*' ? [ANY_FOLDERS, [STAR]] : [starPattern(first)];
  return { steps: [...start, ...[...others, HOST_END].map(starPattern)] };
}

export function decideFetch(session: Session, url: string): Decision {
  const host = URL.parse(url)?.hostname;
  if (!host) throw new PermsError(`"${url}" is not a URL`, 'give it whole, as in https://example.com/page');
  const path = [...labelsOf(host), HOST_END].join('/');
  const ruled = firstRuling(
    matchesBy((verdict) => [
      ...wholeToolRules(session, 'WebFetch', verdict),
      ...rulesFor(session, 'WebFetch', verdict).filter((rule) => {
        const glob = hostGlob(rule);
        return glob && matchesGlob(glob, path);
      }),
    ]),
  );
  if (ruled) return ruled;
  const otherwise = unmatched(session);
  if (otherwise.verdict === 'allow' || !isDocumentationHost(host)) return otherwise;
  return {
    verdict: 'allow',
    certain: false,
    reason: 'no rule matches, but Claude Code fetches some documentation sites unasked',
  };
}
