import { managedModel } from '../../live/settings.ts';
import type { CodexSettings } from '../settings.ts';

/** Only this file of the machine's beats the command line. */
export function refuseManagedModel({ layers }: CodexSettings): void {
  const file = layers.find(({ path, value }) => path.endsWith('/managed_config.toml') && 'model_provider' in value);
  if (file) throw managedModel(file.path, 'model_provider');
}
