import type { ReactNode } from 'react';
import { Navigate, useSearchParams } from 'react-router';
import { api, unwrap } from '../api';
import { switchIdentity, useSession, type Identity } from '../api/session';
import { Button, Field, Form, Input } from '../ui';
import { textOf } from '../ui/form-data';
import { Brand } from './Brand';
import styles from './LoginPage.module.css';

/** Only a page of this dashboard may follow the login. */
function destination(next: string | null): string {
  return next && /^\/(?!\/)[^\\\s]*$/.test(next) ? next : '/';
}

function signIn(form: FormData): Promise<Identity> {
  const body = { email: textOf(form, 'email'), password: textOf(form, 'password') };
  return unwrap(api.POST('/api/auth/login', { body }));
}

export function LoginPage(): ReactNode {
  const [params] = useSearchParams();
  const session = useSession();
  if (session.data) return <Navigate to={destination(params.get('next'))} replace />;
  return (
    <main className={styles.page}>
      <title>Sign in · Lockwarden</title>
      <Brand />
      <Form
        className={styles.form}
        onSubmit={signIn}
        onDone={switchIdentity}
        buttons={(busy) => (
          <Button type="submit" variant="primary" busy={busy}>
            Sign in
          </Button>
        )}
      >
        <h1>Sign in</h1>
        <Field label="Email">
          <Input name="email" inputMode="email" autoComplete="username" autoCapitalize="none" required autoFocus />
        </Field>
        <Field label="Password">
          <Input name="password" type="password" autoComplete="current-password" required />
        </Field>
      </Form>
      <p className="muted small">Forgot your password? An owner of your organization can set a new one.</p>
    </main>
  );
}
