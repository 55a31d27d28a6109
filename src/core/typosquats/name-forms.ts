/** Cyrillic, Greek, Armenian and phonetic letters, under the Latin letter that each passes for. */
const LOOK_ALIKES = new Map(
  Object.entries({
    a: '\u0430\u03b1\u0251',
    c: '\u0441\u03f2',
    d: '\u0501',
    e: '\u0435',
    f: '\u0584',
    g: '\u0261\u0581',
    h: '\u04bb\u0570',
    i: '\u0456\u03b9\u0131',
    j: '\u0458\u03f3',
    k: '\u043a\u03ba',
    l: '\u04cf',
    n: '\u0578',
    o: '\u043e\u03bf\u0585',
    p: '\u0440\u03c1',
    q: '\u051b\u0566',
    s: '\u0455',
    u: '\u057d\u03c5',
    v: '\u03bd\u0475',
    w: '\u051d\u0561',
    x: '\u0445\u03c7',
    y: '\u0443\u04af',
    A: '\u0410\u0391',
    B: '\u0412\u0392',
    C: '\u0421\u03f9',
    E: '\u0415\u0395',
    F: '\u03dc',
    G: '\u050c',
    H: '\u041d\u0397',
    I: '\u0406\u0399\u04c0',
    J: '\u0408',
    K: '\u041a\u039a',
    L: '\u053c',
    M: '\u041c\u039c',
    N: '\u039d',
    O: '\u041e\u039f\u0555',
    P: '\u0420\u03a1',
    Q: '\u051a',
    S: '\u0405\u054f',
    T: '\u0422\u03a4',
    U: '\u054d',
    V: '\u0474',
    W: '\u051c',
    X: '\u0425\u03a7',
    Y: '\u04ae\u03a5',
    Z: '\u0396',
  }).flatMap(([latin, others]) => [...others].map((other) => [other, latin] as const)),
);

export const NOT_ASCII = /[^ -~]/;

/** The name with other alphabets' look-alikes made Latin, and invisible characters dropped. */
export function inLatinLetters(name: string): string {
  return name
    .replace(/[^ -~]/g, (letter) => LOOK_ALIKES.get(letter) ?? letter.normalize('NFKC'))
    .replace(/\p{Cf}/gu, '');
}

export function withoutAccents(name: string): string {
  return name.normalize('NFD').replace(/\p{M}/gu, '');
}

export function wordsOf(name: string): string[] {
  return name.toLowerCase().match(/[^-._@/]+/g) ?? [];
}

/** The name in lower case, without separators. */
export function lettersOf(name: string): string {
  return name.toLowerCase().replace(/[-._@/]/g, '');
}

const SHAPES: Record<string, string> = { 0: 'o', 3: 'e', 5: 's', rn: 'm', vv: 'w', q: 'g' };

/** Equal for letters that read the same at a glance: `0` and `o`, `rn` and `m`. */
export function shapeOf(letters: string): string {
  return letters.replace(/[1i]/g, 'l').replace(/[035q]|rn|vv/g, (found) => SHAPES[found] ?? found);
}

const SOUNDS: Record<string, string> = { z: 's', k: 'c', ph: 'f' };

/** Equal for spellings of much the same sound: doubled letters count once, and vowels are all alike. */
export function soundOf(letters: string): string {
  return letters
    .replace(/(\D)\1+/g, '$1')
    .replace(/[eiouy]/g, 'a')
    .replace(/[zk]|ph/g, (found) => SOUNDS[found] ?? found);
}

const KEYBOARD = ['1234567890', 'qwertyuiop', 'asdfghjkl', 'zxcvbnm'];

export function areNeighbouringKeys(a: string, b: string): boolean {
  const row = KEYBOARD.findIndex((keys) => keys.includes(a));
  const column = KEYBOARD[row]?.indexOf(a) ?? 0;
  const around = (rowOffset: number, from: number, to: number): string =>
    KEYBOARD[row + rowOffset]?.slice(Math.max(0, column + from), column + to + 1) ?? '';
  return row >= 0 && (around(-1, 0, 1) + around(0, -1, 1) + around(1, -1, 0)).includes(b);
}

/** Bit-squatters register the names that one flipped bit of memory makes of a popular one. */
export function isOneBitApart(a: string, b: string): boolean {
  const difference = a.charCodeAt(0) ^ b.charCodeAt(0);
  return difference !== 0 && (difference & (difference - 1)) === 0;
}
