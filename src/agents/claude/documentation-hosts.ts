/**
 * Claude Code has a built-in list of documentation sites that it fetches with no prompt. The list is not
 * published, so this errs towards saying that a host may be on it.
 */
const LIKELY_DOCUMENTATION =
  /^(docs?|developers?|dev|devcenter|learn|platform|code|cloud)\.|\.(org|dev|io|net|ai)$|(^|\.)(docker|symfony|laravel|ansible|microsoft|expressjs|jquery|tailwindcss|getbootstrap|palletsprojects|tiangolo|cppreference|mongodb|netlify|vercel|claude)\.com$/;

const RESERVED = /(^|\.)(test|invalid|localhost|example(\.\w+)?)$/;

export function isDocumentationHost(host: string): boolean {
  const name = host.replace(/\.$/, '');
  return LIKELY_DOCUMENTATION.test(name) && !RESERVED.test(name);
}
