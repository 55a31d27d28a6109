import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { indexPack } from 'isomorphic-git';
import { blobReader } from './pack-blobs.js';

it.each([[[]], [['--delta-base-offset']]])('reads the blobs that git packs with %j', async (options) => {
  const dir = fs.mkdtempSync(join(tmpdir(), 'lockwarden-pack-'));
  try {
    const git = (args, input?) => execFileSync('git', args, { cwd: dir, input, stdio: 'pipe' });
    git(['init', '--bare']);
    const shared = Array.from({ length: 30_000 }, (_, line) => `// ${line}\n`).join('');
    const texts = Array.from({ length: 5 }, (_, each) => `#:package P${each}\n${shared.slice(each * 9000)}${each}`);
    const ids = texts.map((text) => git(['hash-object', '-w', '--stdin'], text).toString().trim());
    const pack = git(['pack-objects', '--stdout', ...options], `${ids.join('\n')}\n`);
    // Only deltas make the pack this small.
    expect(pack.length).toBeLessThan(shared.length / 2);
    fs.writeFileSync(join(dir, 'a.pack'), pack);
    await indexPack({ fs, dir, gitdir: dir, filepath: 'a.pack' });

    const read = blobReader(pack, fs.readFileSync(join(dir, 'a.idx')));
    expect(ids.map((id, each) => read(id).toString() === texts[each])).toEqual(texts.map(() => true));
    expect(read('0'.repeat(40))).toBeUndefined();
  } finally {
    fs.rmSync(dir, { recursive: true });
  }
});
