// The names by which facts/prose.ts tells what is written for people from what is written for an agent or a program.
// Lists are written as in deploy.ts.
import { words } from '../patterns/names.ts';

/** MDX is not here, since it runs code. Nor is `txt`, since `requirements.txt` and `CMakeLists.txt` are not prose. */
export const PROSE_EXTENSIONS = new Set(words('md markdown rst adoc asciidoc rdoc textile'));

/** Pictures that count as prose in a top-level docs folder. An SVG can contain a script. */
export const PICTURE_EXTENSIONS = new Set(words('png jpg jpeg gif webp avif'));

/** Prose even among source files, where any other Markdown may be a prompt or a page that the program loads. */
export const PROSE_NAMES =
  words(`{readme,contributing,security,code_of_conduct,support,upgrading,authors,contributors}.{md,rst,adoc,txt}
  readme{.,-,_}*.md`);

/** These look like prose, and are a licence, a program's input or a list of work for an agent. */
export const NOT_PROSE_NAMES = words(`{licen,copying,notice}* {maskfile,tasks,todo,plan}.md *.{tmpl,tpl,template,j2}.md
  {,*-,*_,*.}prompt{,s}.md {,*-,*_}template.md`);
export const NOT_PROSE_FOLDERS = new Set(words('template templates _templates _layouts _includes prompt prompts'));

/** Outside a docs folder, Markdown in one of these is most likely for an agent, as in a plug-in. */
export const PLUGIN_FOLDERS = new Set(words('agents commands rules skills tasks instructions output-styles'));

/** What many agents read. Those that perms writes rules for add their own names, from their manifests. */
export const SKILL_FILE = 'SKILL.md';
export const SHARED_INSTRUCTION_FILE = 'AGENTS.md';
export const INSTRUCTION_NAMES = words(`{agent,gemini,qwen,warp,crush,conventions,copilot-instructions}.md *.mdc
  *.{instructions,prompt,chatmode,agent}.md .{cursor,windsurf,cline,roo}rules .goosehints`);
export const INSTRUCTION_FOLDERS =
  words(`.{agent,agents,amazonq,augment,clinerules,continue,cursor,gemini,junie,kilocode}
  .{kiro,opencode,openhands,roo,rules,specify,taskmaster,trae,windsurf} .github/{agents,chatmodes,instructions,prompts,skills}`);
