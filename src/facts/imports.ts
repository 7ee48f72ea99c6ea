// The files that a JavaScript, TypeScript, Python or Ruby script imports by a relative path.

const LANGUAGES: readonly { files: RegExp; pattern: RegExp; candidates(name: string): string[] }[] = [
  {
    files: /\.[cm]?[jt]sx?$/,
    pattern: /\b(?:from|import|require)[\s(]{0,20}["'](\.{1,2}\/[^"'\n]{1,500})["']/g,
    candidates: (name) =>
      ['', '.js', '.ts', '.json', '/index.js', '/index.ts'].map((end) => name + end).concat(name.replace(/js$/, 'ts')),
  },
  {
    files: /\.py$/,
    pattern: /^[ \t]*(?:from|import)[ \t]+\.?([\w.]+(?:[ \t]+import[ \t]+\w+)?|[ \t]import[ \t]+\w+)/gm,
    candidates(text) {
      // In `from a import b`, `b` may be a module too.
      const [from = '', name] = text.replaceAll('.', '/').split(/[ \t]+import[ \t]+/);
      const modules = name ? [from, from ? `${from}/${name}` : name] : [from];
      return modules.filter(Boolean).flatMap((module) => [`${module}.py`, `${module}/__init__.py`]);
    },
  },
  {
    files: /\.rb$/,
    pattern: /\brequire_relative[\s(]{0,20}["']([^"'\n]{1,500})["']/g,
    candidates: (name) => [name, `${name}.rb`],
  },
];

export function hasImports(path: string): boolean {
  return LANGUAGES.some(({ files }) => files.test(path));
}

/** Every path that an import could mean, from the script's folder. Most of them do not exist. */
export function importCandidates(path: string, text: string): string[] {
  const language = LANGUAGES.find(({ files }) => files.test(path));
  return language ? [...text.matchAll(language.pattern)].flatMap(([, name = '']) => language.candidates(name)) : [];
}
