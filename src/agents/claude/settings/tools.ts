// The names of Claude Code's built-in tools.
import { words } from '../../../patterns/names.ts';
import { nearest } from '../../../util/words.ts';

/** Built-in tools that run with no rule in the default mode. Those that read files do so inside the project only. */
export const UNPROMPTED_TOOLS: readonly string[] = words(`
  Agent CronCreate CronDelete CronList EnterPlanMode EnterWorktree ExitWorktree Glob Grep ListAgents
  ListMcpResourcesTool LSP PushNotification Read ReadMcpResourceDirTool ReadMcpResourceTool RemoteTrigger ReportFindings
  ScheduleWakeup SendMessage SendUserFile SendUserMessage Skill TaskCreate TaskGet TaskList TaskStop TaskUpdate TodoWrite
  ToolSearch WaitForMcpServers`);

/** Every built-in tool that a rule may name, whether or not a given platform, plan or mode offers it. */
export const TOOLS: readonly string[] = [
  ...UNPROMPTED_TOOLS,
  ...words(`
    Artifact AskUserQuestion Bash Cd ClaudeDesign Edit EndConversation ExitPlanMode Monitor NotebookEdit OfferChromeSetup
    PowerShell Projects propose_skills ReadNotifications RefreshMcpTools SendFeedback SetGoal ShareOnboardingGuide
    ShowOnboardingRolePicker SubagentHandback WebFetch WebSearch Workflow Write`),
].sort();

/** Old names that the agent reads as today's. */
export const TOOL_ALIASES: ReadonlyMap<string, string> = new Map([
  ['Task', 'Agent'],
  ['KillBash', 'TaskStop'],
  ['KillShell', 'TaskStop'],
  ['ListPeers', 'ListAgents'],
  ['Brief', 'SendUserMessage'],
  ['ListMcpResources', 'ListMcpResourcesTool'],
  ['ReadMcpResource', 'ReadMcpResourceTool'],
  ['ReadMcpResourceDir', 'ReadMcpResourceDirTool'],
  ['ProposeGoal', 'SetGoal'],
]);

/** Tools that no longer exist. A rule that names one has no effect. */
export const RETIRED_TOOLS: readonly string[] = words(
  'BashOutput LS MultiEdit NotebookRead SlashCommand TaskOutput TeamCreate TeamDelete TodoRead',
);

/** Maps a retired name, or one that other agents and people use, to today's tool. The keys are in lower case. */
const SYNONYMS: ReadonlyMap<string, string> = new Map(
  Object.entries({
    Bash: 'shell sh zsh cmd command exec execute executecommand run runcommand runshellcommand terminal',
    Edit: 'applypatch create createfile delete editfile fileedit filewrite modify multiedit strreplace update writefile',
    Glob: 'find listdirectory listfiles',
    Grep: 'search searchfiles',
    Read: 'fileread ls notebookread open readfile view',
    Skill: 'slashcommand',
    WebFetch: 'browse fetch http url web',
  }).flatMap(([tool, names]) => words(names).map((name): [string, string] => [name, tool])),
);

/** The built-in tool that an unknown name probably stands for. It is a guess unless only case or separators differ. */
export function guessTool(name: string): { tool: string; isGuess: boolean } | undefined {
  const bare = name.replace(/[\s_-]/g, '').toLowerCase();
  const names = [...TOOLS, ...TOOL_ALIASES.keys()];
  const same = nearest(bare, names, 0);
  const tool =
    same ?? SYNONYMS.get(bare) ?? SYNONYMS.get(bare.replace(/tool$/, '')) ?? nearest(bare.replace(/tool$/, ''), names);
  return tool === undefined ? undefined : { tool: TOOL_ALIASES.get(tool) ?? tool, isGuess: same === undefined };
}
