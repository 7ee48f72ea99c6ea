// .ci/install compiles and runs this in a project that has installed the package.
import { diff, explain, type LintResult, lint, type Verdict } from 'agent-perms';

const linted: LintResult = await lint({ staged: true });
const verdict: Verdict | undefined = (await explain({ calls: [{ edit: 'a.ts' }] })).results[0]?.verdict;
const widens: number = (await diff({ base: 'main' })).summary.widens;
console.log(`${linted.findings.length} findings, ${verdict}, ${widens} widenings`);

// @ts-expect-error The types are not `any`.
export const misspelt = () => explain({ calls: [{ edti: 'a.ts' }] });
