import { nearest } from '../../../util/words.ts';
import { descendantsOf, type Node } from './node.ts';
import { fail } from './values.ts';

export const STANDARD_NAMES: ReadonlySet<string> = new Set(
  `abs all any bool bytes chr dict dir enumerate fail float getattr hasattr hash int len list max min ord range repr
  reversed sorted str tuple type zip`.split(/\s+/),
);

/** The children of a node that give names a value. */
function targetsIn({ name, children }: Node): readonly Node[] {
  if (name === 'ParamList') return children;
  if (name === 'FunctionDefinition') return children.slice(1, 2);
  if (name === 'AssignStatement')
    return children.slice(
      0,
      children.findLastIndex((child) => child.name === 'AssignOp'),
    );
  let isTarget = false;
  return children.filter((child) => {
    if (child.name === 'for' || child.name === 'in') isTarget = child.name === 'for';
    return isTarget;
  });
}

export function boundNames(statements: readonly Node[]): string[] {
  return statements
    .flatMap((statement) => descendantsOf(statement).flatMap(targetsIn))
    .flatMap((target) => descendantsOf(target))
    .flatMap(({ name, text }) => (name === 'VariableName' ? [text] : []));
}

/** Starlark looks every name up before it runs a line, so a slip counts even where it is never reached. */
export function checkNames(statement: Node, known: ReadonlySet<string>): void {
  for (const { name, children } of descendantsOf(statement)) {
    for (const [index, child] of children.entries()) {
      const isKeyword = name === 'ArgList' && children[index + 1]?.name === 'AssignOp';
      if (child.name !== 'VariableName' || isKeyword || known.has(child.text) || STANDARD_NAMES.has(child.text))
        continue;
      if (child.text === 'load') fail(child, 'a rules file cannot load another');
      const meant = nearest(child.text, [...known].slice(0, 200).concat('True', 'False', 'None'));
      fail(child, `${child.text} is not defined`, meant);
    }
  }
}
