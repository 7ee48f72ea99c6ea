// What each of Claude Code's settings means to a reviewer. A key that is in none of these lists may widen.

import type { KeyMeanings } from '../../shared/key-changes.ts';

/** They change what is shown, which model answers or how much it remembers, or a project cannot set them. */
const HARMLESS = `$schema permissions.$schema $comment permissions.denyInsteadOfPrompting
  advisorModel agentPushNotifEnabled alwaysThinkingEnabled askUserQuestionTimeout attribution
  autoCompactEnabled autoCompactWindow autoDreamEnabled autoMemoryEnabled autoScrollEnabled autoUpdatesChannel
  availableModels availableModelsMatch awaySummaryEnabled bashEditDiffEnabled bashOutputMaxChars breakReminder
  clawdFileProgressEnabled cleanupPeriodDays companyAnnouncements defaultView deniedModels
  desktopSessionCleanupPeriodDays editorMode effortLevel emojiCompletionEnabled enforceAvailableModels fallbackModel
  fastMode fastModePerSessionOptIn feedbackDrafts feedbackSurveyRate footerLinksRegexes idleCompaction
  includeCoAuthoredBy includeGitInstructions inputNeededNotifEnabled keepAwakeWhileWorking keybindingFlavor language
  lockedEffortLevel maxEffortLevel maxProseWidth model modelPicker modelPricing outputStyle precomputeCompactionEnabled
  preferredNotifChannel prefersReducedMotion promptCacheTtl promptSuggestionEnabled prUrlTemplate quietHours
  respectGitignore sessionTitleUpdatesEnabled showClearContextOnPlanAccept showMessageTimestamps showThinkingSummaries
  showTurnDuration skillListingBudgetFraction skillListingMaxDescChars spinnerTipsEnabled spinnerTipsOverride
  spinnerVerbs subagentPromptCacheTtl syntaxHighlightingDisabled taskOutputMaxChars terminalProgressBarEnabled
  terminalTitleFromRename theme timeFormat timeZone todoFeatureEnabled totalTokensReminder
  totalTokensReminderAfterUserTurn totalTokensReminderBudget tui verbose viewMode vimInsertModeRemaps voice voiceEnabled
  wheelScrollAccelerationEnabled`;

const HARMLESS_VARIABLES = `BASH_DEFAULT_TIMEOUT_MS BASH_MAX_OUTPUT_LENGTH BASH_MAX_TIMEOUT_MS CLAUDE_AUTOCOMPACT_PCT_OVERRIDE
  CLAUDE_CODE_DISABLE_1M_CONTEXT CLAUDE_CODE_DISABLE_TERMINAL_TITLE CLAUDE_CODE_EFFORT_LEVEL CLAUDE_CODE_MAX_OUTPUT_TOKENS
  CLAUDE_CODE_NO_FLICKER DISABLE_COST_WARNINGS MAX_MCP_OUTPUT_TOKENS MAX_THINKING_TOKENS MCP_TIMEOUT MCP_TOOL_TIMEOUT`;

export const KEYS: KeyMeanings = {
  harmless: new Set([...HARMLESS.split(/\s+/), ...HARMLESS_VARIABLES.split(/\s+/).map((name) => `env.${name}`)]),
  compared:
    /^(permissions\.(allow|ask|deny|defaultMode)|hooks\..*|disableAllHooks|(statusLine|fileSuggestion)\..*|apiKeyHelper|awsAuthRefresh|awsCredentialExport|otelHeadersHelper)$/,
  // biome-ignore format: one setting a line
  watched: [
    { keys: /^env\./, meaning: 'either', does: 'reaches the agent and every command that it runs', isSecret: true },
    { keys: /^permissions\.block\w+OutsideWorkingDirectories$/, meaning: 'restricts', does: 'keeps the agent inside its folders, whatever the rules allow', isCertain: true },
    { keys: /^(allowManaged\w+Only|sandbox\.\w+\.allowManaged\w+Only)$/, meaning: 'restricts', does: 'keeps people and projects from adding their own' },
    { keys: /^(allowedMcpServers|strictKnownMarketplaces)$/, meaning: 'limits', does: 'lists all that people may use' },
    { keys: /^autoMemoryDirectory$/, meaning: 'permits', does: 'opens that folder for reading and writing', isCertain: true },
    { keys: /^(enableAllProjectMcpServers|enabledMcpjsonServers)$/, meaning: 'permits', does: 'starts MCP servers without asking' },
    { keys: /^(disabledMcpjsonServers|deniedMcpServers)$/, meaning: 'restricts', does: 'keeps MCP servers from starting' },
    { keys: /^(enabledPlugins|extraKnownMarketplaces|additionalMarketplaces)\./, meaning: 'permits', does: 'brings in plugins, which can have hooks and servers' },
    { keys: /^(permissions\.)?disable(BypassPermissions|Auto)Mode$/, meaning: 'restricts', does: 'rules out a mode that skips prompts' },
    { keys: /^disableSkillShellExecution$/, meaning: 'restricts', does: 'keeps skills from running commands' },
    { keys: /^disable(AgentView|Artifact|BundledSkills|ClaudeAiConnectors|CommandPluginSources|LocalMcpServers|RemoteControl|Workflows)$/, meaning: 'restricts', does: 'switches a part of Claude Code off' },
    { keys: /^(allowedHttpHookUrls|httpHookAllowedEnvVars)$/, meaning: 'either', does: 'limits what hooks may send' },
    { keys: /^agent$/, meaning: 'either', does: 'picks an agent with tools and a mode of its own' },
    { keys: /^(gcpAuthRefresh|proxyAuthHelper|subagentStatusLine\.command|lspServers\..*)$/, meaning: 'permits', does: 'runs a command unasked', isSecret: true },
    { keys: /^sandbox\.(.*\.)?(deny|denied|failIfUnavailable)/, meaning: 'restricts', does: 'limits the sandbox of anyone who turns it on' },
    { keys: /^sandbox\./, meaning: 'either', does: 'applies to anyone who turns the sandbox on' },
  ],
};
