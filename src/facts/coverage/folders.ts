/** Where tools put reports, or a folder on the way there. */
export const OUTPUT_FOLDER =
  /^([._]?(coverage|cov)([-_.].*)?|.*[-_]coverage|build|target|out|\.?(artifacts|reports?|tmp)|test[-_]?(results|reports|output))$/i;

const DEPENDENCY_STEP =
  /(?:^|\/)(?:node_modules|bower_components|vendor|(?:site|dist)-packages|\.(?:tox|nox|yarn|cargo|nuget|m2)|\.?venv)(?:\/|$)/;

/** Whether a path leads through other people's code. */
export function isInDependency(path: string): boolean {
  return DEPENDENCY_STEP.test(path);
}

/** Its reports and manifests are samples, which say nothing about this repository. */
const SAMPLE_FOLDER =
  /^(_*(test[-_]?)?fixtures?_*|test[-_]?(data|files|assets)|_*(mocks|snapshots)_*|resources|samples?|_?examples?)$/i;

export function passesThrough(path: string, folder: RegExp): boolean {
  return path.split('/').some((step) => folder.test(step));
}

export function isForeign(path: string): boolean {
  return isInDependency(path) || passesThrough(path, SAMPLE_FOLDER);
}

/** The project that a report was written for: the part of its path above the output folder. */
export function ownerOf(report: string): string {
  const steps = report.split('/').slice(0, -1);
  const output = steps.findIndex((step) => OUTPUT_FOLDER.test(step));
  return (output < 0 ? steps : steps.slice(0, output)).join('/');
}
