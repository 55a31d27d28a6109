import { closeSync, openSync, writeSync } from 'node:fs';
import { crc32, deflateRawSync } from 'node:zlib';

/** Little-endian fields, each given as `[bytes, value]`. */
function fields(...pairs) {
  const buffer = Buffer.alloc(pairs.reduce((sum, [bytes]) => sum + bytes, 0));
  let offset = 0;
  for (const [bytes, value] of pairs) {
    buffer.writeUIntLE(value, offset, Math.min(bytes, 6));
    offset += bytes;
  }
  return buffer;
}

/** PKWARE's APPNOTE, section 4.3, with the ZIP64 end record. yazl's time grows with the square of the entries. */
export class ZipWriter {
  directory = [];
  position = 0;

  constructor(path) {
    this.file = openSync(path, 'w');
  }

  add(fileName, text) {
    const [name, content] = [Buffer.from(fileName), Buffer.from(text)];
    const data = deflateRawSync(content, { memLevel: 5 });
    const header = fields(
      [2, 20],
      [2, 0],
      [2, 8],
      [2, 0],
      [2, 33],
      [4, crc32(content)],
      [4, data.length],
      [4, content.length],
      [2, name.length],
      [2, 0],
    );
    this.directory.push(
      Buffer.concat([fields([4, 0x02014b50], [2, 20]), header, fields([10, 0], [4, this.position]), name]),
    );
    this.write([fields([4, 0x04034b50]), header, name, data]);
  }

  end() {
    const [count, start] = [this.directory.length, this.position];
    this.write(this.directory);
    const end = this.position;
    this.write([
      fields([4, 0x06064b50], [8, 44], [2, 45], [2, 45], [8, 0], [8, count], [8, count], [8, end - start], [8, start]),
      fields([4, 0x07064b50], [4, 0], [8, end], [4, 1]),
      fields([4, 0x06054b50], [4, 0], [2, 0xffff], [2, 0xffff], [4, end - start], [4, start], [2, 0]),
    ]);
    closeSync(this.file);
  }

  write(parts) {
    this.position += writeSync(this.file, Buffer.concat(parts));
  }
}
