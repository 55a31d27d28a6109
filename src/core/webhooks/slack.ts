// https://api.slack.com/reference/block-kit: a header takes 150 characters, a section 3,000 or ten fields.
import type { ChatMessage } from './chat-message.js';

/** Slack's three control characters. Unescaped, `<!channel>` would ping everyone. */
const escape = (text: string): string => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');

const plain = (text: string): object => ({ type: 'plain_text', text: escape(text), emoji: false });
const markup = (text: string): object => ({ type: 'mrkdwn', text, verbatim: true });
const section = (text: object): object => ({ type: 'section', text });

export function slackPayload({ title, subject, facts, caution, lines, url }: ChatMessage): object {
  return {
    // Slack shows this text in notifications.
    text: escape(`${title}: ${subject}`),
    mrkdwn: false,
    unfurl_links: false,
    blocks: [
      { type: 'header', text: plain(title) },
      { ...section(plain(subject)), fields: facts.map(([label, value]) => markup(`*${label}*\n${escape(value)}`)) },
      ...(caution ? [section(markup(`:warning: ${caution}`))] : []),
      ...lines.map((line) => section(plain(line))),
      section(markup(`<${escape(url)}|Open in Lockwarden>`)),
    ],
  };
}
