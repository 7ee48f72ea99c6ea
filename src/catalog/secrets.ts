import { nameOf } from '../core/paths.ts';
import type { PathPattern } from '../core/policy.ts';
import { DOC_EXTENSIONS, PROGRAM_EXTENSIONS } from './file-kinds.ts';
import { extensionOf, nameIndex, words } from './names.ts';

export interface SecretPattern {
  readonly pattern: PathPattern;
  /** File names that the pattern spares. They may hold a star. */
  readonly except?: string[];
  readonly what: string;
}

/** Denied in every project, so each one has to be worth a line of its settings. */
export const SECRET_PATTERNS: readonly SecretPattern[] = [
  { pattern: '**/.env', what: 'env file' },
  { pattern: '**/.env.*', except: ['.env*.example', '.env*.sample', '.env*.template'], what: 'env file' },
  { pattern: '**/*.pem', what: 'private key' },
  { pattern: '**/*.key', what: 'private key' },
  { pattern: '**/id_rsa', what: 'private key' },
  { pattern: '**/id_ed25519', what: 'private key' },
  { pattern: '**/*.p12', what: 'keystore' },
  { pattern: '**/*.pfx', what: 'keystore' },
  { pattern: '**/*.jks', what: 'keystore' },
  { pattern: '~/.ssh/**', what: 'SSH keys' },
  { pattern: '~/.gnupg/**', what: 'GnuPG keys' },
  { pattern: '~/.aws/**', what: 'AWS credentials' },
  { pattern: '~/.azure/**', what: 'Azure credentials' },
  { pattern: '~/.config/gcloud/**', what: 'Google Cloud credentials' },
  { pattern: '~/.config/gh/**', what: 'GitHub credentials' },
  { pattern: '~/.kube/**', what: 'Kubernetes credentials' },
  { pattern: '~/.docker/config.json', what: 'registry credentials' },
  { pattern: '~/.npmrc', what: 'registry credentials' },
  { pattern: '~/.netrc', what: 'saved passwords' },
  { pattern: '~/.git-credentials', what: 'saved passwords' },
];

const SECRET_NAMES: Readonly<Record<string, string>> = {
  'env file': '.env .env.* .env-* .env_* *.env .dev.vars .dev.vars.*',
  'Rails master key': 'master.key',
  'private key': '*.{pem,key,p8,ppk} id_{rsa,dsa,ecdsa,ed25519}',
  keystore: '*.{p12,pfx,jks,keystore,kdbx}',
  'service account key': `*service{-,_,}account{,-key,_key,key}.json service{-,_}account{-,_}*.json
    *firebase-adminsdk*.json client_secret*.json application_default_credentials.json`,
  'Terraform state': '*.tfstate *.tfstate.backup',
  'Kubernetes credentials': 'kubeconfig kubeconfig.{yml,yaml} *.kubeconfig',
  'saved passwords': '.netrc .pgpass .htpasswd .git-credentials .pypirc .s3cfg .vault{-,_}{token,pass,password}{,.txt}',
  credentials: '{,.}{credentials,secrets}.{json,toml,ini,properties} secret{,s}.{auto.,}tfvars .secrets',
};

export const SECRET_FILE_NAMES: readonly string[] = Object.values(SECRET_NAMES).flatMap(words);

const kindOfName = nameIndex(
  Object.entries(SECRET_NAMES).flatMap(([what, names]) => words(names).map((name) => [name, what] as const)),
);

const EXAMPLE = /(^|[._-])(example|sample|template|tmpl|tpl|dist|defaults?|schema|dummy|fake)s?([._-]|$)/i;
/** Certificates and public keys share the extensions of private keys. */
const PUBLIC =
  /(^|[._-])(pub|public|pubkey|publickey|certs?|certificates?|cacerts?|ca|crt|csr|chain|fullchain|dhparams?)[._-]/i;
const PRIVATE = /priv|secret|(^|[._-])(ca|cert)([_-]key\.pem|\.key)$/i;
const TRANSLATED = /(^|\/)(locales?|i18n|lang|translations)\//;

/** What kind of secret a file of the repository is, going by its name. */
export function secretKind(path: string): string | undefined {
  const name = nameOf(path);
  const kind = kindOfName(name);
  if (kind === undefined || TRANSLATED.test(path)) return undefined;
  const extension = extensionOf(name);
  if (PROGRAM_EXTENSIONS.has(extension) || DOC_EXTENSIONS.has(extension)) return undefined;
  if (kind !== 'private key') return EXAMPLE.test(name) ? undefined : kind;
  // `example.com.key` and `default.key` are keys of a host, so fewer words mark an example here.
  const isHarmless = (PUBLIC.test(name) && !PRIVATE.test(name)) || /(example|sample|dummy|fake)\.\w+$/i.test(name);
  return isHarmless ? undefined : kind;
}
