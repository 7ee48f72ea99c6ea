import { words } from '../../catalog/names.ts';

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
    Artifact AskUserQuestion Bash ClaudeDesign Edit EndConversation ExitPlanMode Monitor NotebookEdit OfferChromeSetup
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

/** Once tools. A rule that names one binds nothing. */
export const RETIRED_TOOLS: readonly string[] = words(
  'BashOutput LS MultiEdit NotebookRead SlashCommand TaskOutput TeamCreate TeamDelete TodoRead',
);
