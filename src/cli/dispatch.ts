import { parseArgs } from 'node:util';
import { Failure } from '../core/model/errors.js';
import { EXIT, type Command, type Option, type Options, type Values } from './command.js';
import { COMMANDS } from './commands/index.js';
import { commandHelp, generalHelp } from './help.js';
import { print } from './terminal.js';

const isHelp = (word: string): boolean => word === '--help' || word === '-h';

/** Runs the command that the words name, and resolves to the exit status. */
export async function dispatch(words: readonly string[]): Promise<number> {
  const found = Object.entries(COMMANDS).find(([name]) => name.split(' ').every((part, at) => part === words[at]));
  if (!found) return withoutCommand(words);

  const [name, { summary, load }] = found;
  const { command } = await load();
  const rest = words.slice(name.split(' ').length);
  if (rest.slice(0, rest.includes('--') ? rest.indexOf('--') : undefined).some(isHelp)) {
    print(commandHelp(name, summary, command));
    return EXIT.passed;
  }
  const misuse = (cause: string): Failure => new Failure('invalid', `${cause} See lockwarden ${name} --help.`);
  return command.run(...readWords(command, rest, misuse));
}

async function withoutCommand(words: readonly string[]): Promise<number> {
  const [first] = words;
  if (first === 'help' && words.length > 1) return dispatch([...words.slice(1), '--help']);
  if (first === 'help' || words.some(isHelp)) print(generalHelp());
  else if (first === '--version') print((await import('../platform/config/version.js')).VERSION);
  else {
    const cause = first === undefined ? 'Name a command' : `Unknown command or option: ${words.slice(0, 2).join(' ')}`;
    throw new Failure('invalid', `${cause}.\n\n${generalHelp()}`);
  }
  return EXIT.passed;
}

const takesValue = ({ value, choices }: Option): boolean => value !== undefined || choices !== undefined;

function readWords(
  { options, operands = [] }: Command,
  args: string[],
  misuse: (cause: string) => Failure,
): [Values<Options>, string[]] {
  const kinds = Object.entries(options).map(([name, option]) => {
    const type = takesValue(option) ? 'string' : 'boolean';
    return [name, { type, ...(option.short && { short: option.short }) }] as const;
  });
  const { tokens, positionals } = parseArgs({ args, options: Object.fromEntries(kinds), strict: false, tokens: true });

  const values: Record<string, string | boolean | string[]> = {};
  for (const token of tokens) {
    if (token.kind !== 'option') continue;
    const { name, rawName, value, inlineValue } = token;
    const option = Object.hasOwn(options, name) ? options[name] : undefined;
    if (!option) throw misuse(`Unknown option ${rawName}.`);
    const earlier = values[name];
    if (!takesValue(option)) {
      if (value !== undefined) throw misuse(`${rawName} takes no value.`);
      values[name] = true;
    } else if (!value?.trim() || (!inlineValue && /^-./.test(value))) throw misuse(`${rawName} needs a value.`);
    else if (option.many) values[name] = [...(Array.isArray(earlier) ? earlier : []), value];
    else if (earlier !== undefined) throw misuse(`${rawName} is given twice.`);
    else if (!option.choices) values[name] = value;
    else if (option.choices.includes(value.toLowerCase())) values[name] = value.toLowerCase();
    else throw misuse(`${rawName} must be one of ${option.choices.join(', ')}.`);
  }

  const missing = operands[positionals.length];
  if (missing?.startsWith('<')) throw misuse(`Give ${missing}.`);
  if (positionals.length > operands.length) throw misuse(`Unexpected argument ${positionals[operands.length]}.`);
  if (positionals.includes('')) throw misuse('An argument is empty.');
  return [values as Values<Options>, positionals];
}
