import { statSync } from 'node:fs';
import { join } from 'node:path';
import type { Ecosystem } from '../../core/model/ecosystem.js';
import { findTyposquat, type Typosquat } from '../../core/typosquats/find-typosquat.js';
import { VERSION } from '../../platform/config/version.js';
import { TableFile, writeTable } from '../../upstream/feeds/table-file.js';

const MAX_NAMES = 5_000;
const ROW = 'answers';

type Answers = Map<string, Typosquat | null>;

/** Another build may have other rules or popular names, so answers hold for the one that gave them. */
function thisBuild(): string {
  const { size, ctimeMs } = statSync(new URL(import.meta.url));
  return `${VERSION} ${size} ${ctimeMs}`;
}

/** Keeps the typosquat rules' answers, since indexing the popular names is a sixth of a warm scan. */
export class TyposquatStore {
  private readonly path: string;
  private readonly kept: Answers;
  private readonly used: Answers = new Map();
  private hasNew = false;

  constructor(
    folder: string,
    private readonly build = thisBuild(),
    private readonly judge = findTyposquat,
  ) {
    this.path = join(folder, 'typosquats.table');
    this.kept = this.read();
  }

  readonly find = (ecosystem: Ecosystem, name: string): Typosquat | undefined => {
    const key = `${ecosystem} ${name}`;
    let answer = this.kept.get(key);
    if (answer === undefined) {
      answer = this.judge(ecosystem, name) ?? null;
      this.hasNew = true;
    }
    this.used.set(key, answer);
    return answer ?? undefined;
  };

  /** Of parallel runs the last one's answers stay. Any that are lost are worked out again. */
  save(): void {
    if (!this.hasNew) return;
    const answers = [...new Map([...this.used, ...this.kept])].slice(0, Math.max(MAX_NAMES, this.used.size));
    try {
      writeTable(this.path, this.build, [[ROW, JSON.stringify(answers)]]);
    } catch {
      // A folder that cannot be written only makes the next scan slower.
    }
  }

  private read(): Answers {
    const table = TableFile.open<string>(this.path);
    try {
      const text = table?.header === this.build ? table.get(ROW)?.toString() : undefined;
      return new Map(JSON.parse(text ?? '[]') as [string, Typosquat | null][]);
    } catch {
      return new Map();
    } finally {
      table?.close();
    }
  }
}
