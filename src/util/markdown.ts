/** Any text as one code span, on one line. Nothing in it is read as markup, or as an `@` import. */
export function codeSpan(text: string): string {
  const plain = text.replace(/[\p{C}\p{Zl}\p{Zp}]/gu, (char) => `\\u{${char.codePointAt(0)?.toString(16)}}`);
  const longest = (plain.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
  const fence = '`'.repeat(longest + 1);
  const padding = /^[ `]|[ `]$/.test(plain) ? ' ' : '';
  return fence + padding + plain + padding + fence;
}
