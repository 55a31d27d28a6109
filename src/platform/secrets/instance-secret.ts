import { createCipheriv, createDecipheriv, createHmac, hkdfSync, randomBytes } from 'node:crypto';
import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Failure } from '../../core/model/errors.js';
import type { Settings } from '../config/settings.js';
import { syncFolder } from '../disk/sync-to-disk.js';

const FILE = 'secret.key';
const NEXT_FILE = 'secret.key.next';
const WRAPPED = 'adopted secret';

export type SecretSettings = Pick<Settings, 'secretKey' | 'dataDir'>;

/** Holds SECRET_KEY, and derives a separate key from it for each purpose. */
export class InstanceSecret {
  private constructor(
    private readonly secret: string,
    /** The key that this one was unwrapped with. */
    private readonly wrapper?: InstanceSecret,
  ) {}

  /** Call it while holding the data folder's lock: it may write the generated secret there. */
  static load(settings: SecretSettings): InstanceSecret {
    const found = InstanceSecret.find(settings);
    if (found) return found;
    const secret = InstanceSecret.generateNext(settings.dataDir);
    promoteNext(settings.dataDir);
    return secret;
  }

  static random(): InstanceSecret {
    return new InstanceSecret(randomBytes(32).toString('base64url'));
  }

  /** Generates a key and puts it on the disk beside the one in use, so that it is safe before any data needs it. */
  static generateNext(dataDir: string): InstanceSecret {
    const next = InstanceSecret.random();
    writeFileSync(join(dataDir, NEXT_FILE), next.secret, { mode: 0o600, flush: true });
    syncFolder(dataDir);
    return next;
  }

  /** Makes that key the generated one if it opens `wrapped`, which means that its rotation has committed. */
  static finishRotation(dataDir: string, wrapped: string | undefined): void {
    if (wrapped && InstanceSecret.read(join(dataDir, NEXT_FILE))?.unwrap(wrapped)) promoteNext(dataDir);
  }

  /** Returns undefined when SECRET_KEY is not set and no key has been generated. */
  static find({ secretKey, dataDir }: SecretSettings): InstanceSecret | undefined {
    return secretKey ? new InstanceSecret(secretKey) : InstanceSecret.generatedIn(dataDir);
  }

  static generatedIn(dataDir: string): InstanceSecret | undefined {
    return InstanceSecret.read(join(dataDir, FILE));
  }

  private static read(path: string): InstanceSecret | undefined {
    return existsSync(path) ? new InstanceSecret(readFileSync(path, 'utf8').trim()) : undefined;
  }

  static of(secret: string): InstanceSecret {
    return new InstanceSecret(secret);
  }

  /** Identifies the key without revealing it. */
  get fingerprint(): string {
    return this.digest('fingerprint', '');
  }

  /** Returns the key itself. Only a backup may use this. */
  reveal(): string {
    return this.secret;
  }

  wrap(other: InstanceSecret): string {
    return this.seal(WRAPPED, other.secret);
  }

  /** Returns undefined when the secret was wrapped with another key. */
  unwrap(wrapped: string): InstanceSecret | undefined {
    try {
      return new InstanceSecret(this.open(WRAPPED, wrapped), this);
    } catch {
      return undefined;
    }
  }

  /** Tells whether `wrapped` holds this key, under the key that it was first unwrapped with. */
  isWrappedIn(wrapped: string): boolean {
    return this.wrapper?.unwrap(wrapped)?.secret === this.secret;
  }

  /** Computes a keyed digest, so that its input cannot be guessed from the database alone. */
  digest(purpose: string, text: string): string {
    return createHmac('sha256', this.keyFor(purpose)).update(text).digest('hex');
  }

  /** Encrypts with AES-256-GCM. `owner` names the record and field, so that a sealed value opens nowhere else. */
  seal(owner: string, text: string): string {
    const nonce = randomBytes(12);
    const cipher = createCipheriv('aes-256-gcm', this.keyFor('seal'), nonce).setAAD(Buffer.from(owner));
    const sealed = Buffer.concat([cipher.update(text, 'utf8'), cipher.final()]);
    return ['v1', ...[nonce, cipher.getAuthTag(), sealed].map((part) => part.toString('base64url'))].join('.');
  }

  open(owner: string, sealed: string): string {
    const part = (index: number): Buffer => Buffer.from(sealed.split('.')[index] ?? '', 'base64url');
    try {
      const decipher = createDecipheriv('aes-256-gcm', this.keyFor('seal'), part(1), { authTagLength: 16 });
      decipher.setAAD(Buffer.from(owner)).setAuthTag(part(2));
      return Buffer.concat([decipher.update(part(3)), decipher.final()]).toString('utf8');
    } catch {
      throw new Failure('conflict', 'A stored secret cannot be decrypted; restore SECRET_KEY, or enter it again.');
    }
  }

  private keyFor(purpose: string): Buffer {
    return Buffer.from(hkdfSync('sha256', this.secret, 'lockwarden', purpose, 32));
  }
}

function promoteNext(dataDir: string): void {
  renameSync(join(dataDir, NEXT_FILE), join(dataDir, FILE));
  syncFolder(dataDir);
}
