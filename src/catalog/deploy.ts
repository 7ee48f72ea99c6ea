// The files of deploy, CI and infrastructure tools. `init` denies edits to those that a repository has.
//
// To add a tool, copy a line of `DEPLOY_TOOLS`, such as Netlify's. Then add its commands to risky-commands.ts.
// A list is written as names with spaces between, in any letter case. `*` is any text, and `{a,b}` is `a` or `b`.
import { words } from '../patterns/names.ts';

export interface DeployTool {
  /** The tool's name, shown as the reason for the rule. */
  readonly what: string;
  /** Folders that belong to the tool: from the root after a leading `/`, else at any depth. */
  readonly folders?: string;
  /** File names, at any depth. One may name the folder that it has to be in, as `config/deploy.rb`. */
  readonly files?: string;
  /** File names that make their whole folder a deploy folder, as `Chart.yaml` does. */
  readonly markers?: string;
  /** Ambiguous file names, which count only where the file's text matches. A leading `/` ties one to the root. */
  readonly ambiguous?: { readonly files: string; readonly text: RegExp };
  /** For infrastructure as code, such as CDK: a source file below a marker counts if its text matches this. */
  readonly imports?: RegExp;
  /** It also hosts documentation sites, so its files count at the top of `docs/`, which is otherwise skipped. */
  readonly servesDocs?: true;
}

const YAML = '{yml,yaml}';
const SHELL = '{sh,bash,ps1,bat,cmd}';

export const DEPLOY_TOOLS: readonly DeployTool[] = [
  { what: 'GitHub Actions', folders: '/.github/{workflows,actions,scripts}' },
  { what: 'Gitea Actions', folders: '/.{gitea,forgejo}/workflows' },
  { what: 'GitLab CI', folders: '/.gitlab/ci /.gitlab-ci', files: `*.gitlab-ci.${YAML} .gitlab-ci*.${YAML}` },
  { what: 'CircleCI', folders: '/.circleci' },
  { what: 'Buildkite', folders: '.buildkite', files: `buildkite.${YAML}` },
  { what: 'Jenkins', folders: '/.jenkins', files: 'Jenkinsfile Jenkinsfile{.,-,_}* *.jenkinsfile' },
  { what: 'Azure Pipelines', folders: '/{.,}azure-pipelines /.pipelines', files: `{.,}azure-pipeline*.${YAML}` },
  { what: 'Bitbucket Pipelines', files: 'bitbucket-pipelines.yml' },
  { what: 'Travis CI', files: '.travis.yml' },
  { what: 'Drone', files: '.drone.{yml,yaml,star,jsonnet}' },
  { what: 'Woodpecker', folders: '/.woodpecker', files: `.woodpecker.${YAML}` },
  { what: 'Cloud Build', files: `*cloudbuild*.${YAML} cloudbuild.json clouddeploy.${YAML}` },
  { what: 'CodeBuild', files: `buildspec*.${YAML} appspec.${YAML}` },
  { what: 'Mergify', folders: '/.mergify', files: '.mergify.yml .github/mergify.yml' },
  { what: 'Xcode Cloud', folders: 'ci_scripts' },
  {
    what: 'CI',
    folders: '/.{ci,tekton,teamcity,semaphore,kokoro}',
    files: `{.,}appveyor.yml .cirrus.yml bitrise.yml codemagic.yaml atlantis.yaml`,
  },

  {
    what: 'Docker',
    files: `{Docker,Container}file {Docker,Container}file{.,-,_}* *.{docker,container}file *.dockerignore
      .containerignore docker-bake.{hcl,json}`,
    servesDocs: true,
  },
  {
    what: 'Docker Compose',
    files: `*{docker,podman}-compose*.${YAML} compose.${YAML} compose{.,-,_}*.${YAML} *.compose.${YAML}
      docker-stack*.${YAML} {compose,.compose,composes,compose-files,{docker,podman}-compose}/*.${YAML}`,
  },
  { what: 'container script', files: '{,*-,*_}docker{,-*,_*}.sh' },
  { what: 'container entrypoint', files: '*entrypoint*.sh docker-entrypoint' },
  { what: 'service control script', files: `{startup,shutdown}.${SHELL}` },
  { what: 'systemd', files: '*.{service,timer,socket}' },
  {
    what: 'server configuration',
    files: `Caddyfile Caddyfile.* nginx*.conf *.nginx.conf nginx.conf.* haproxy.cfg traefik.{yml,yaml,toml}
      supervisord.conf uwsgi.ini sshd_config logrotate.conf crontab *.{cron,crontab} ecosystem.config.{js,cjs,json}`,
  },

  {
    what: 'Terraform',
    markers: '*.{tf,tofu} *.tf.json',
    files: '*.{tfvars,tfbackend} *.tfvars.json .terraform.lock.hcl',
  },
  { what: 'Terragrunt', markers: 'terragrunt.hcl' },
  { what: 'Packer', markers: '*.pkr.hcl' },
  { what: 'Nomad', markers: '*.nomad *.nomad.hcl' },
  {
    what: 'Pulumi',
    markers: `Pulumi.${YAML}`,
    files: `Pulumi.*.${YAML}`,
    imports: /["']@pulumi\/|^(import|from) pulumi|"github\.com\/pulumi\/|^using Pulumi|^import com\.pulumi/m,
  },
  {
    what: 'CDK',
    markers: 'cdk.json cdktf.json',
    files: 'cdk.context.json',
    imports: /["'](aws-cdk-lib|@aws-cdk\/|cdktf)|^(import|from) (aws_cdk|cdktf)|aws-cdk-go|amazon\.awscdk|Amazon\.CDK/m,
  },
  {
    what: 'CloudFormation',
    files: `samconfig.{toml,yml,yaml} *.cfn.{yml,yaml,json} *cloudformation*.${YAML}`,
    ambiguous: {
      files: `*.${YAML} template.json *.template.json`,
      text: /^[ \t]*"?AWSTemplateFormatVersion"?:|^[ \t]+"?Type"?: *["']?AWS::/m,
    },
  },
  { what: 'Bicep', markers: '*.bicep', files: '*.bicepparam azuredeploy*.json' },
  { what: 'Helm', markers: 'Chart.yaml', folders: 'helmfile.d', files: `helmfile.${YAML} helmfile.yaml.gotmpl` },
  { what: 'Helm repository', markers: 'charts/index.yaml', servesDocs: true },
  { what: 'Kustomize', markers: `kustomization.${YAML}` },
  { what: 'Skaffold', files: `skaffold*.${YAML}` },
  {
    what: 'Kubernetes',
    files: `{,*-,*.}{deployment,statefulset,daemonset,ingress,configmap,k8s}.${YAML}`,
    ambiguous: {
      files: `*.${YAML}`,
      text: /^apiVersion: *["']?(v1["']?\r?\nkind:|(?!backstage)[\w.-]+\/v\d)|^kind: \w+\r?\napiVersion: v1/m,
    },
  },
  {
    what: 'Ansible',
    folders: 'group_vars host_vars',
    markers: `ansible.cfg tasks/main.${YAML}`,
    files: `playbook.${YAML}`,
    ambiguous: { files: `*.${YAML}`, text: /^- (hosts|import_playbook):|^- name:.*\r?\n {2}hosts:/m },
  },

  { what: 'Fly', files: 'fly.toml fly{.,-}*.toml', servesDocs: true },
  { what: 'Vercel', files: 'vercel.json .vercelignore', servesDocs: true },
  { what: 'Netlify', files: 'netlify.toml', servesDocs: true },
  { what: 'Wrangler', files: 'wrangler.{toml,json,jsonc} wrangler.*.{toml,json,jsonc}', servesDocs: true },
  { what: 'Firebase', files: 'firebase.json .firebaserc {firestore,storage}.rules apphosting.yaml', servesDocs: true },
  { what: 'Render', files: 'render.yaml' },
  { what: 'Railway', files: 'railway.{json,toml} nixpacks.toml' },
  {
    what: 'Serverless',
    files: `serverless.${YAML} serverless{.,-}*.${YAML} sst.config.ts zappa_settings.json`,
    ambiguous: { files: 'serverless.{ts,js,json}', text: /\bprovider"?: *\{/ },
  },
  {
    what: 'Heroku',
    files: 'Procfile heroku.yml',
    // Heroku's app.json has no required key, so exclude those of Expo, React Native and WeChat mini programs.
    ambiguous: { files: '/app.json', text: /^(?![\s\S]*"(expo|slug|displayName|pages)" *:)/ },
  },
  { what: 'App Engine', ambiguous: { files: `app.${YAML}`, text: /^runtime:/m } },
  { what: 'Elastic Beanstalk', folders: '.ebextensions .elasticbeanstalk', files: 'Dockerrun.aws.json' },
  { what: 'hosting', folders: '/.{do,platform,upsun}', files: '.platform.app.yaml amplify.yml apprunner.yaml' },
  { what: 'Kamal', folders: '.kamal', files: 'config/deploy.yml config/deploy.*.yml' },
  { what: 'Capistrano', folders: 'config/deploy', files: 'Capfile config/deploy.rb' },
  { what: 'fastlane', markers: 'fastlane/Fastfile', files: '{Fast,App,Match,Deliver}file' },
  { what: 'EAS', folders: '.eas', files: 'eas.json' },

  { what: 'GoReleaser', files: `{.,}goreleaser*.${YAML}` },
  { what: 'semantic-release', files: '.releaserc .releaserc.{json,yml,yaml,js,cjs,mjs} release.config.{js,cjs,mjs}' },
  { what: 'release-please', files: 'release-please-config.json .release-please-manifest.json' },
  { what: 'JReleaser', files: 'jreleaser.{yml,yaml,toml,json}' },
  { what: 'release tool', files: '.release-it.{json,yml,yaml,js,cjs,ts} release-plz.toml dist-workspace.toml' },

  { what: 'release build script', files: `{script,scripts,hack}/{build,package}.${SHELL}` },

  { what: 'deployment', folders: '/deploy /.deploy' },
  {
    what: 'deploy script',
    files: `{,*-,*_,*.}{deploy,redeploy,release,publish,rollback,provision}{,-*,_*,.*}.${SHELL}
      deploy {pre,post}{-,_,}deploy fabfile.py {bin,script,scripts}/{release,publish,rollback}
      {script,scripts,hack}/{deploy,release,publish,rollback}.{js,mjs,cjs,ts,mts,py,rb}
      {script,scripts,hack}/deploy{-,_}*.{js,mjs,cjs,ts,mts,py,rb}`,
    ambiguous: {
      files: '*.{sh,bash}',
      text: /^[ \t]*(docker push|kubectl (apply|rollout)|helm (upgrade|install)|terraform apply|(npm|cargo) publish|twine upload|gem push|(fly|flyctl|cdk|sam|serverless|kamal|gcloud (run|app)) deploy)\b/m,
    },
  },
];

/** A folder of this name is denied whole when it contains deploy files, or only YAML and shell scripts. */
export const DEPLOY_FOLDERS = new Set(
  words(`deploy deploys deployment deployments infra infrastructure iac devops gitops provisioning terraform tofu
    terragrunt pulumi cdk cloudformation cfn bicep k8s kube kubernetes {k8s,kubernetes}-manifests kustomize helm
    helm-chart helm-charts argocd ansible playbooks docker .docker {docker,podman}{-,_,.,}compose{,s,-files,_files}
     dockerfiles podman systemd nginx ci cicd`),
);

/** These names have other meanings too, so the folder is denied whole only when it contains deploy files. */
export const POSSIBLE_DEPLOY_FOLDERS = new Set(words('chart charts manifests ops release packaging roles compose'));

/** General-purpose folders. They are never denied whole, even if today they contain only deploy files. */
export const GENERAL_FOLDERS = new Set(
  words(`src main java kotlin resources lib app apps pkg internal cmd packages services server web
    bin script scripts tools config .github`),
);

/** Below these, a folder called `scripts` or `infra` is part of the application. */
export const APPLICATION_FOLDERS = new Set(words('src lib app pkg internal cmd static public assets'));

/** Files here may be named like deploy files and are not: `ISSUE_TEMPLATE/deployment.yml` is a form. */
export const LOOK_ALIKE_FOLDERS = new Set(
  words(`issue_template discussion_template meta-inf openapi schemas locale locales i18n translations .devcontainer
    templates generators scaffold scaffolds stubs`),
);

/** In these, a folder called `test` is an environment. */
export const ENVIRONMENT_FOLDERS = new Set(words('env envs environments overlays stages clusters inventories live'));

/** Files that count as application code, although they are not in a programming language. */
export const CONTENT_EXTENSIONS = new Set(words('html css scss sql proto ipynb'));
