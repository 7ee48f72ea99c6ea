export interface Arguments {
  readonly options: readonly (readonly [name: string, value: string])[];
  /** From the first operand on, as written. */
  readonly rest: readonly string[];
}

/** Reads the options before the first operand. `valued` lists those that take the next word. */
export function leadingOptions(args: readonly string[], valued = ''): Arguments {
  const takesValue = valued.split(' ');
  const options: [string, string][] = [];
  let index = 0;
  while (args[index]?.startsWith('-')) {
    const [name = '', ...value] = (args[index++] as string).split('=');
    if (name === '--') break;
    options.push([name, value.length === 0 && takesValue.includes(name) ? (args[index++] ?? '') : value.join('=')]);
  }
  return { options, rest: args.slice(index) };
}

/** Reads options wherever they stand before a `--`, so that `rest` holds only operands. */
export function allOptions(args: readonly string[], valued = ''): Arguments {
  const takesValue = valued.split(' ');
  const options: [string, string][] = [];
  const rest: string[] = [];
  for (let index = 0; index < args.length; index++) {
    const word = args[index] as string;
    if (word === '--') return { options, rest: [...rest, ...args.slice(index + 1)] };
    const [name = '', ...value] = word.split('=');
    if (!word.startsWith('-')) rest.push(word);
    else options.push([name, takesValue.includes(word) ? (args[++index] ?? '') : value.join('=')]);
  }
  return { options, rest };
}

export function valuesOf({ options }: Arguments, names: string): string[] {
  return options.filter(([name]) => names.split(' ').includes(name)).map(([, value]) => value);
}

export function hasOption(parsed: Arguments, names: string): boolean {
  return valuesOf(parsed, names).length > 0;
}
