// Services whose MCP servers can send or pay, and so get a gate. To add one, put its name in a list of `signs`.
import { words } from '../patterns/names.ts';
import type { Category } from './risky-commands.ts';

interface McpService {
  readonly category: Extract<Category, 'send' | 'pay'>;
  readonly does: string;
  /** Whole words of a server's name, package, image or host. */
  readonly signs: readonly string[];
}

export const MCP_SERVICES: readonly McpService[] = [
  {
    category: 'pay',
    does: 'can move money',
    signs: words(`stripe paypal square squareup adyen braintree mollie razorpay paddle chargebee recurly lemonsqueezy
      mercadopago paystack cashfree gocardless revolut coinbase binance alpaca plaid shopify quickbooks xero x402
      pay payment payments billing wallet`),
  },
  {
    category: 'send',
    does: 'can send mail',
    signs: words(`gmail outlook ms365 m365 gsuite googleworkspace sendgrid mailgun postmark postmarkapp resend mailchimp
      mailtrap mailjet brevo klaviyo smtp mail email`),
  },
  {
    category: 'send',
    does: 'can send messages',
    signs: words(`slack discord telegram whatsapp teams mattermost zulip twilio vonage sms imessage twitter bluesky
      mastodon linkedin reddit intercom zendesk hubspot salesforce pagerduty zapier`),
  },
  {
    category: 'send',
    does: 'can push, or post issues and comments',
    signs: words('github githubcopilot gitlab gitea forgejo bitbucket azuredevops'),
  },
  {
    category: 'send',
    does: 'can post issues and comments',
    signs: words('linear jira atlassian confluence notion asana trello clickup monday youtrack todoist'),
  },
];
