import type { ReactNode } from 'react';
import { Button, CopyField, Dialog, DialogActions, Notice } from '../../ui';

interface Props {
  title: string;
  label: string;
  secret: string;
  onClose: () => void;
  /** Instructions for using the secret. */
  children: ReactNode;
}

export function SecretDialog({ title, label, secret, onClose, children }: Props): ReactNode {
  return (
    <Dialog title={title} onClose={onClose}>
      <Notice tone="warning">Copy it now. It is not shown again.</Notice>
      <CopyField label={label} value={secret} />
      <p className="muted">{children}</p>
      <DialogActions>
        <Button variant="primary" onClick={onClose}>
          Done
        </Button>
      </DialogActions>
    </Dialog>
  );
}
