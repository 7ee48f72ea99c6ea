import { expect, test } from 'vitest';
import { secretKind } from '../../src/catalog/secrets.ts';
import { words } from '../../src/patterns/names.ts';

test.each(
  words(`.env web/.env.production prod.env config/master.key tls/example.com.key ca-key.pem privkey.pem id_ecdsa
    release.keystore gcp/service-account.json terraform.tfstate.backup .pgpass`),
)('%s is a secret', (path) => {
  expect(secretKind(path)).toBeDefined();
});

test.each(
  words(`.env.example .env.local.sample example.env id_rsa.pub public.pem fullchain.pem ca.pem server.crt src/env.ts
    .env.d.ts secrets.ts locales/en/credentials.json service-account.example.json`),
)('%s is not', (path) => {
  expect(secretKind(path)).toBeUndefined();
});
