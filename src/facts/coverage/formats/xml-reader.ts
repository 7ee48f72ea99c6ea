import type { Report } from '../report.ts';
import { Malformed } from '../tally.ts';

export type Attributes = Readonly<Record<string, string>>;

/** Receives the elements below the root, in order. */
export interface XmlReader {
  open(name: string, attributes: Attributes, parent: string): void;
  close?(name: string): void;
  text?(text: string, parent: string): void;
  finish(): Report;
}

export function required(value: string | undefined, what: string): string {
  if (!value) throw new Malformed(`${what} is missing`);
  return value;
}
