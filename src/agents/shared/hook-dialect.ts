// Loads one agent's hook dialect by its folder's name. Going through `AGENTS` would load every agent whole.
import type { HookDialect } from '../../model/hook.ts';

export async function hookDialect(id: string): Promise<HookDialect> {
  return ((await import(`../${id}/hook.ts`)) as { dialect: HookDialect }).dialect;
}
