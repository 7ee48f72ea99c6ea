// Files that contain secrets. To have one denied in every repository, add a line to `SECRET_PATTERNS`. To have it
// denied only where it exists, add its name to `SECRET_NAMES`.
import type { PathPattern } from '../model/policy.ts';
import { nameIndex, words } from '../patterns/names.ts';
import { extensionOf, nameOf } from '../util/paths.ts';
import { findCredentials } from './credentials.ts';
import { DOC_EXTENSIONS, PROGRAM_EXTENSIONS } from './file-kinds.ts';

export interface SecretPattern {
  readonly pattern: PathPattern;
  /** File names that stay readable. A `*` is any text. */
  readonly except?: string[];
  readonly what: string;
  /** The tool that also reads the file in an ordinary build, and the file names that show a project using it. */
  readonly readBy?: { readonly tool: string; readonly signs: string };
}

export const ENVRC = '.envrc';

const MAVEN = { tool: 'Maven', signs: 'pom.xml' };
const COMPOSER = { tool: 'Composer', signs: 'composer.json' };

/** Denied in every project, so each one adds a rule to everyone's settings. Keep the list short. */
export const SECRET_PATTERNS: readonly SecretPattern[] = [
  { pattern: '**/.env', what: 'env file' },
  { pattern: '**/.env.*', except: ['.env*.example', '.env*.sample', '.env*.template'], what: 'env file' },
  { pattern: `**/${ENVRC}`, what: 'env file' },
  { pattern: '**/.envrc.local', what: 'env file' },
  { pattern: '**/.envrc.private', what: 'env file' },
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
  { pattern: '~/.pypirc', what: 'PyPI credentials' },
  { pattern: '~/.config/pypoetry/auth.toml', what: 'PyPI credentials' },
  { pattern: '~/.cargo/credentials.toml', what: 'Cargo credentials' },
  { pattern: '~/.cargo/credentials', what: 'Cargo credentials' },
  { pattern: '~/.m2/settings.xml', what: 'Maven credentials', readBy: MAVEN },
  { pattern: '~/.m2/settings-security.xml', what: 'Maven credentials', readBy: MAVEN },
  {
    pattern: '~/.gradle/gradle.properties',
    what: 'Gradle credentials',
    readBy: { tool: 'Gradle', signs: '{build,settings}.gradle{,.kts}' },
  },
  { pattern: '~/.gem/credentials', what: 'RubyGems credentials' },
  { pattern: '~/.local/share/gem/credentials', what: 'RubyGems credentials' },
  { pattern: '~/.bundle/config', what: 'RubyGems credentials', readBy: { tool: 'Bundler', signs: 'Gemfile' } },
  { pattern: '~/.composer/auth.json', what: 'Composer credentials', readBy: COMPOSER },
  { pattern: '~/.config/composer/auth.json', what: 'Composer credentials', readBy: COMPOSER },
  {
    pattern: '~/.nuget/NuGet/NuGet.Config',
    what: 'NuGet credentials',
    readBy: { tool: 'NuGet', signs: '*.{cs,fs,vb}proj' },
  },
  { pattern: '~/.terraform.d/credentials.tfrc.json', what: 'Terraform credentials' },
  { pattern: '~/.terraformrc', what: 'Terraform credentials' },
  { pattern: '~/.vault-token', what: 'Vault token' },
  { pattern: '~/.pgpass', what: 'saved passwords' },
  { pattern: '~/.my.cnf', what: 'saved passwords' },
  { pattern: '~/.netrc', what: 'saved passwords' },
  { pattern: '~/.git-credentials', what: 'saved passwords' },
];

const SECRET_NAMES: Readonly<Record<string, string>> = {
  'env file': '.env .env.* .env-* .env_* *.env .envrc .envrc.{local,private} .dev.vars .dev.vars.*',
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
const TRANSLATION_FOLDER = /(^|\/)(locales?|i18n|lang|translations)\//;

/** What kind of secret a file of the repository is, going by its name. */
export function secretKind(path: string): string | undefined {
  const name = nameOf(path);
  const kind = kindOfName(name);
  if (kind === undefined || TRANSLATION_FOLDER.test(path)) return undefined;
  const extension = extensionOf(name);
  if (PROGRAM_EXTENSIONS.has(extension) || DOC_EXTENSIONS.has(extension)) return undefined;
  if (kind !== 'private key') return EXAMPLE.test(name) ? undefined : kind;
  // `example.com.key` and `default.key` are keys of a host, so fewer words mark an example here.
  const isHarmless = (PUBLIC.test(name) && !PRIVATE.test(name)) || /(example|sample|dummy|fake)\.\w+$/i.test(name);
  return isHarmless ? undefined : kind;
}

/** A value that is looked up, as in `$(pass show x)`, or that is a path. */
const INDIRECT_VALUE = /=["']?(?:[$`~/]|\.\.?\/)\S*/g;
const SECRET_ASSIGNMENT =
  /(?:key|token|secret|pass(?:word|wd|phrase)?|credentials?|auth|dsn)(?:_\w{1,40})?=["']?[^\s"']/i;

/** Many `.envrc` files only set up tools, as with `use flake` or `PATH_add bin`. */
export function envrcContainsSecret(text: string): boolean {
  const literal = text.replace(INDIRECT_VALUE, '');
  return SECRET_ASSIGNMENT.test(literal) || findCredentials(literal).length > 0;
}
