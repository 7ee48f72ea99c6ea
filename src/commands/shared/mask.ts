import { maskCredentials } from '../../catalog/credentials.ts';
import { mapStrings } from '../../util/collections.ts';

/** Every result and every error passes through here on its way out. */
export function withoutSecrets<Result>(result: Result): Result {
  return mapStrings(result, maskCredentials);
}
