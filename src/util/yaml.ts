// Parses YAML from a repository, within limits that a crafted file cannot get round.
import { type Document, isAlias, isCollection, isPair, Lexer, Parser, parseDocument } from 'yaml';
import { PermsError } from './errors.ts';
import { LIMITS } from './limits.ts';

/** The parser recurses, and near the end of the stack Node aborts instead of throwing. */
function refuseDeepNesting(text: string, name: string): void {
  const parser = new Parser();
  for (const token of new Lexer().lex(text)) {
    Array.from(parser.next(token));
    if (parser.stack.length > LIMITS.nesting)
      throw new PermsError(`${name} nests deeper than ${LIMITS.nesting} levels`);
  }
}

/** The library's own limit on aliases misses those under a merge key. */
function refuseAliasBomb(document: Document, name: string): void {
  const sizeByAnchor = new Map<string, number>();
  let [values, aliases] = [0, 0];
  const count = (node: unknown): void => {
    const start = values++;
    if (isAlias(node)) {
      aliases++;
      values += sizeByAnchor.get(node.source) ?? 0;
    } else if (isPair(node)) [node.key, node.value].forEach(count);
    else if (isCollection(node)) {
      // An alias within its own anchor never ends.
      if (node.anchor) sizeByAnchor.set(node.anchor, Infinity);
      node.items.forEach(count);
      if (node.anchor) sizeByAnchor.set(node.anchor, values - start);
    }
    if (aliases > LIMITS.yamlAliases || values > LIMITS.yamlValues)
      throw new PermsError(`${name} has too many aliases, or too many values once they are filled in`);
  };
  count(document.contents);
}

/** The caller has to check for repeated keys, since the library's check takes quadratic time. */
export function parseYaml(text: string, name: string, schema: 'core' | 'failsafe'): Document {
  if (text.length > LIMITS.yamlBytes) throw new PermsError(`${name} is larger than ${LIMITS.yamlBytes / 2 ** 20} MB`);
  refuseDeepNesting(text, name);
  const document = parseDocument(text, {
    schema,
    merge: true,
    uniqueKeys: false,
    prettyErrors: false,
    logLevel: 'error',
  });
  refuseAliasBomb(document, name);
  return document;
}
