import { frameworkName, parseFramework } from '../framework.js';
import { UNKNOWN } from './values.js';

export interface FrameworkParts {
  readonly identifier: string;
  readonly version: readonly number[];
  readonly platform: string;
  readonly platformVersion: readonly number[];
}

const SHORT_NAME = /^(net|netcoreapp|netstandard)(\d[\d.]*)(?:-([a-z]+)([\d.]*))?$/;

/** A framework as MSBuild's properties and functions spell it. Undefined outside the three main families. */
export function frameworkParts(text: string): FrameworkParts | undefined {
  const framework = parseFramework(text);
  const [, family, digits, platform = '', platformDigits = ''] =
    SHORT_NAME.exec(framework ? frameworkName(framework) : '') ?? [];
  if (digits === undefined) return undefined;
  const version = digits.split(digits.includes('.') ? '.' : '').map(Number);
  if (family === 'net' && (version[0] ?? 0) < 5) {
    return { identifier: '.NETFramework', version, platform: '', platformVersion: [] };
  }
  const identifier = family === 'netstandard' ? '.NETStandard' : '.NETCoreApp';
  return { identifier, version, platform, platformVersion: platformDigits.split('.').map(Number) };
}

/** What the SDK works out from `TargetFramework`, after the project's body and before Directory.Build.targets. */
export function inferredProperties(targetFramework: string): Record<string, string> {
  const parts = frameworkParts(targetFramework);
  const version = parts?.version.join('.') ?? UNKNOWN;
  return {
    TargetFrameworkIdentifier: parts?.identifier ?? UNKNOWN,
    TargetFrameworkVersion: `v${version}`,
    _TargetFrameworkVersionWithoutV: version,
    TargetFrameworkMoniker: parts ? `${parts.identifier},Version=v${version}` : UNKNOWN,
    TargetPlatformIdentifier: parts?.platform ?? UNKNOWN,
  };
}
