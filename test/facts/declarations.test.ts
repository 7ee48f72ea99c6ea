import { expect, test } from 'vitest';
import { hasNothingToRun } from '../../src/facts/declarations.ts';

test.each([
  ['a/__init__.py', ''],
  ['a/__init__.py', '"""A package."""\r\nfrom .a import (\r\n  b,\r\n)\r\n__all__ = ["b"]\r\n'],
  ['a.py', 'LIMIT: int = 10\nclass Color(Enum):\n    RED = "red"\n'],
  [
    'a.ts',
    "import type { B } from './b';\nexport interface A {\n  run(): void;\n}\nexport type C =\n  | 'a'\n  | B;\n",
  ],
  [
    'a.ts',
    "export const LIMITS = { rows: 10, names: ['a'] } as const; // f()\nexport enum E { A = 'a', B }\nexport * from './b'",
  ],
  ['a.go', 'package a\nimport "time"\nconst (\n A = iota\n)\ntype B struct {\n At time.Time `json:"at"`\n}\n'],
  ['a.rs', 'pub mod a;\n#[derive(Debug)]\npub struct A { b: u8 }\npub const N: u8 = 1;'],
  ['A.java', 'package a;\npublic interface A {\n  void run(int n);\n}'],
  ['A.cs', 'namespace A;\npublic enum B\n{\n  C = 1,\n}'],
  ['version.rb', 'module A\n  VERSION = "1.0".freeze\nend'],
])('%s has nothing to run: %j', (path, text) => {
  expect(hasNothingToRun(path, text)).toBe(true);
});

test.each([
  ['a.ts', ''],
  ['a.ts', 'export const a = () => 1;'],
  ['a.ts', 'export const a = { b: c };'],
  ['a.ts', 'export const a = { get b() { return 1 } };'],
  ['a.ts', `export const a = \`\${run()}\`;`],
  ['a.ts', "import './start';"],
  ['a.ts', 'type A = 1\nrun()'],
  ['a.ts', 'type A = 1\n{ run() }'],
  ['a.ts', 'interface A {} run()'],
  ['a.ts', 'enum A { B = run() }'],
  ['a.ts', "const a = '//'; run()"],
  ['vite.config.ts', 'export const port = 1;'],
  ['settings.py', 'DEBUG = True'],
  ['a/__init__.py', 'run()'],
  ['a.py', 'A = f"{run()}"'],
  ['a.py', 'class A(Enum):\n    def b(self): pass'],
  ['a.go', 'package a\ntype A int\nfunc (A) B() {}'],
  ['a.go', 'package a\nvar A = run()'],
  ['a.go', 'package a\nimport _ "net/http/pprof"'],
  ['a.rs', 'struct A { b: u8 }\nimpl A {}'],
  ['A.java', 'interface A { default void b() { run(); } }'],
  ['A.java', 'interface A { @Query("delete") void b(); }'],
  ['a.rb', 'A = "#{run}"'],
  ['a.rb', 'A = `ls`'],
  ['a.sh', 'A=1'],
])('%s counts as code: %j', (path, text) => {
  expect(hasNothingToRun(path, text)).toBe(false);
});

test('a long literal that ends in code is judged, and does not backtrack without end', () => {
  for (const item of ['1, ', 'true: ', 'null:', '1.1.'])
    for (const path of ['a.ts', 'a.py', 'a.rb'])
      expect(hasNothingToRun(path, `${path === 'a.ts' ? 'const ' : ''}A = [${item.repeat(500)} run()]`)).toBe(false);
});
