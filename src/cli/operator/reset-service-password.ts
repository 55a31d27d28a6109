import { resetPassword } from '../../modules/auth/people/reset-password.js';
import { serviceSettings, withServiceDatabase } from './service-database.js';

/** Resolves to a sentence that says what was done. */
export function resetServicePassword(given: string | undefined, password: string): Promise<string> {
  const settings = serviceSettings();
  return withServiceDatabase(settings, { create: false }, async ({ database, name }) => {
    const email = await resetPassword(database, given, password);
    return `Set a new password for ${email} in ${name}, and ended that account's sessions.`;
  });
}
