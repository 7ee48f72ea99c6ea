// The names by which facts/file-kind.ts tells source from tests, docs, generated and vendored code.
// To add a name, put it in its list. Lists are written as in deploy.ts.
import { words } from '../patterns/names.ts';

export const SHELL_EXTENSIONS = new Set(words('sh bash zsh ksh fish ps1 bat cmd'));

/** Languages that applications are written in. */
export const PROGRAM_EXTENSIONS = new Set(
  words(`js jsx mjs cjs ts tsx mts cts vue svelte astro coffee py pyx rb rake go rs java kt kts scala groovy clj cljs
    cs fs vb razor cshtml php swift m mm dart c h cc cpp cxx hpp cu zig nim ex exs erl hs ml elm lua pl pm r jl cr sol
    erb haml slim jsp ejs heex templ`),
);

export const DOC_EXTENSIONS = new Set(words('md mdx markdown rst adoc asciidoc rdoc textile'));

/** Extensions that are known not to be code. Any other counts as source, which is the safe side. */
export const NON_CODE_EXTENSIONS = new Set([
  ...DOC_EXTENSIONS,
  ...words(`txt rtf pdf doc docx xls xlsx ppt pptx log css scss sass less styl pcss html htm map snap
    json jsonc json5 jsonl ndjson geojson yaml yml toml xml csv tsv ini cfg conf properties plist lock sum mod
    example sample webmanifest po pot mo xlf xliff arb strings stringsdict xcstrings resx
    png jpg jpeg gif svg ico icns webp avif bmp tif tiff psd ai drawio excalidraw
    woff woff2 ttf otf eot mp3 mp4 wav ogg webm mov zip gz tgz tar`),
]);

export const NON_CODE_NAMES = words(`*.d.{ts,mts,cts} *.pyi py.typed LICENSE LICENCE LICENSE-{MIT,APACHE} COPYING NOTICE
  README AUTHORS CONTRIBUTORS MAINTAINERS OWNERS CODEOWNERS CHANGELOG CHANGES NEWS VERSION CNAME
  .{git,docker,npm,prettier,eslint,stylelint,helm}ignore .gitattributes .gitkeep .keep .editorconfig .mailmap
  .{nvm,prettier,eslint,stylelint,babel,browserslist}rc .{node,python,ruby}-version .tool-versions`);

/** Code, although the extension says otherwise. */
export const SOURCE_NAMES = words('CMakeLists.txt');

/** In exactly this case, since `Spec/` or `ABTests/` may well be part of a product. */
export const TEST_FOLDERS = new Set(
  words(`test tests Tests __tests__ __test__ spec e2e cypress __snapshots__ __fixtures__ testdata testFixtures
    test{,-,_}{util,utils,helper,helpers,fixtures,support} test{Utils,Helpers} test{-,_}data
    {unit,integration,functional,acceptance,e2e}{-,_}{test,tests}
    {android,androidUnit,common,jvm,js,ios,integration,functional}Test`),
);

/** A .NET test project. */
export const TEST_PROJECT_FOLDER = /\.(Unit|Integration|Functional)?Tests?$/;

/** Names that are tests in any case and any folder. `*Test.java` is not one: it would match `Contest.java`. */
export const TEST_NAMES = words(`*_test.{go,exs,dart} *.{test,spec}.{ts,tsx,js,jsx,mjs,cjs,mts,cts} test_*.py
  conftest.py *.{cy,e2e-spec}.{ts,tsx,js,jsx} *.test-d.ts *.bats`);

export const TEST_INFIX = /\.(test|spec)\.[a-z]+$/;

/** An Xcode test target, by its path. */
export const XCODE_TEST = /Tests\/(?:[^/]+\/)*[^/]+Tests\.(swift|m)$/;

/** Marks a test only beside the file that it tests, since `ab_test.py` alone may be a feature. */
export const TEST_SUFFIX = /(?:_test|_unittest|_spec|Tests?)(\.\w+)$/;

export const VENDORED_FOLDERS = new Set(
  words('vendor vendored _vendor node_modules bower_components third{_,-,}party 3rdparty Pods Carthage .yarn .venv'),
);

export const GENERATED_FOLDERS = new Set(words('generated Generated __generated__ dist mocks __mocks__'));

export const GENERATED_NAMES = words(`*.pb.{go,cc,h,swift,dart} *.pb.{gw,validate}.go *.connect.go *_pb2{,_grpc}.py
  *_pb.{js,ts,rb} *{_,.}{gen,generated}.go zz_generated*.go *.{gen,generated}.{ts,tsx,js,cs,swift}
  *.{g,freezed,mocks}.dart *.{g,designer}.cs *.min.js mock_*.go *_mock.go *.mock.{ts,tsx,js}`);

export const LOCKFILE_NAMES = words(`*.lock *.lockfile package-lock.json npm-shrinkwrap.json pnpm-lock.yaml bun.lockb
  go.sum go.work.sum packages.lock.json Package.resolved`);

export const CHANGELOG_NAMES = words(
  '{changelog,changes,history,news,releases,release-notes,release_notes,releasenotes}{,.md,.rst,.txt,.adoc}',
);
export const CHANGELOG_FOLDERS = new Set(words('.changeset changelog.d changelogs newsfragments'));

export const TRANSLATION_EXTENSIONS = new Set(words('po pot mo xlf xliff arb strings stringsdict xcstrings'));
export const TRANSLATION_FOLDERS = new Set(words('locale locales _locales i18n l10n intl lang langs translations'));
/** Data formats that are translations when they are in one of those folders. */
export const MESSAGE_EXTENSIONS = new Set(words('json yml yaml toml properties ini xml resx ftl'));

export const DOC_FOLDERS = new Set(words('doc docs documentation'));
export const EXAMPLE_FOLDERS = new Set(words('example examples _examples sample samples fixture fixtures'));

/** Code that shows or times the product. `fixtures` is not here: outside tests it may be the product's own. */
export const DEMO_FOLDERS = new Set(
  words('example examples _example _examples sample samples demo demos .storybook bench benches benchmark benchmarks'),
);
export const DEMO_NAMES = words('*.{stories,story,example}.{js,jsx,mjs,ts,tsx,vue,svelte,py,rb,go}');

export const TEST_HELPER_NAMES = words(`test{,-,_}{util,utils,helper,helpers,setup}.* setup{,-,_}tests.* spec_helper.rb
  {jest,vitest}{.,-}setup.* *_test{,_}{util,utils,helper,helpers}.*`);

/** Only tests and their helpers use a test framework. */
export const USES_TEST_FRAMEWORK: readonly RegExp[] = [
  /^func [^\n{]*[ *]testing\.(T|TB|B|F|M)\b/m,
  /^(import\b[^\n'"]*|\} from )['"](vitest|@jest\/globals|node:test|bun:test|@playwright\/test|@testing-library\/[\w/-]+)['"]/m,
  /^(import pytest\b|from (pytest|django\.test|unittest) import )/m,
  /^import (static )?(org\.(junit|testng|mockito)|kotlin\.test|io\.mockk)\.|^import XCTest\b/m,
  /^using (Xunit|NUnit\.Framework);|^use PHPUnit\\|^require ['"](rspec|minitest)\b/m,
];

/** Names that suggest a file with nothing to run. */
export const LIKELY_DECLARATIONS = /types?\b|const(ant)?s?\b|enums?\b|interfaces?\b|__init__|\/(index|doc|mod)\.\w+$/i;
