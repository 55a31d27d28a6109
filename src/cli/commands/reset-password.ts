import { randomBytes } from 'node:crypto';
import { buffer } from 'node:stream/consumers';
import { Failure } from '../../core/model/errors.js';
import { decodeText } from '../../core/model/decode-text.js';
import { MAX_PASSWORD_LENGTH, MIN_PASSWORD_LENGTH } from '../../platform/config/settings.js';
import { defineCommand, EXIT } from '../command.js';
import { print, say } from '../terminal.js';

export const command = defineCommand({
  operands: ['[email]'],
  details: `Without an email, it is the instance administrator's. The new password is printed, and the account's
sessions end. Run it with the service's settings; the service may be running.`,
  options: { 'password-stdin': { help: 'Take the new password from standard input' } },
  examples: [
    'lockwarden admin reset-password',
    'lockwarden admin reset-password dev@example.com --password-stdin < password.txt',
  ],
  async run({ 'password-stdin': isGiven }, [email]) {
    const password = isGiven ? await readPassword() : randomBytes(15).toString('base64url');
    const { resetServicePassword } = await import('../operator/reset-service-password.js');
    say(await resetServicePassword(email, password));
    if (!isGiven) print(password);
    return EXIT.passed;
  },
});

async function readPassword(): Promise<string> {
  if (process.stdin.isTTY) throw new Failure('invalid', '--password-stdin reads from a pipe or a file.');
  const password = decodeText(await buffer(process.stdin)).replace(/\r?\n$/, '');
  const { length } = [...password];
  if (length < MIN_PASSWORD_LENGTH || length > MAX_PASSWORD_LENGTH || /\p{Cc}/u.test(password)) {
    const range = `${MIN_PASSWORD_LENGTH} to ${MAX_PASSWORD_LENGTH}`;
    throw new Failure('invalid', `The password must be one line of ${range} printable characters.`);
  }
  return password;
}
