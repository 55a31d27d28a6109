import {
  formatLicense,
  parseLicense,
  termsOf,
  type LicenseExpression,
  type LicenseTerm,
} from '../licenses/license-expression.js';
import { spdxException } from '../licenses/license-names.js';

/** The version of SPDX's list whose ids are written as ids. */
export const LICENSE_LIST_VERSION = '3.28';

/** CycloneDX's schema enumerates that version, and one later id makes a validator refuse the whole document. */
const LATER_IDS = new Set([
  'atc-game',
  'Brian-Gladman-3-Clause-no-conversion',
  'BSD-2-Clause-pos-unchanged',
  'BSD-3-Clause-OpenWebUI',
  'BSD-ask-to-endorse',
  'BSD-Source-alt-GPL',
  'BSD-Source-Code-no-disclaimer',
  'Bugroff',
  'CC-BY-NC-3.0-IGO',
  'FDK-MPEG-H',
  'Hippocratic-3.0-core',
  'Informatica',
  'MVT-1.1',
]);

function isListed({ name, isSpdx, exception }: LicenseTerm): boolean {
  return isSpdx && !LATER_IDS.has(name) && (!exception || spdxException(exception) !== undefined);
}

export type CycloneDxLicense = { license: { id: string } | { name: string } } | { expression: string };

export function cycloneDxLicense(text: string): CycloneDxLicense {
  const expression = parseLicense(text);
  if (!expression || !termsOf(expression).every(isListed)) return { license: { name: text } };
  const isOneId = !('parts' in expression) && !expression.plus && !expression.exception;
  return isOneId ? { license: { id: expression.name } } : { expression: formatLicense(expression) };
}

/** Writes SPDX expressions, and keeps the `LicenseRef`s that the document must then define. */
export class SpdxLicenses {
  private readonly refsByName = new Map<string, string>();

  expressionOf(text: string): string {
    const expression = parseLicense(text);
    if (!expression || !termsOf(expression).some(isListed)) return this.refOf(text);
    return formatLicense(this.withRefs(expression));
  }

  definitions(): { licenseId: string; name: string; extractedText: string }[] {
    return [...this.refsByName].map(([name, licenseId]) => ({ licenseId, name, extractedText: name }));
  }

  private withRefs(expression: LicenseExpression): LicenseExpression {
    if ('parts' in expression) return { ...expression, parts: expression.parts.map((part) => this.withRefs(part)) };
    if (isListed(expression)) return expression;
    return { name: this.refOf(formatLicense(expression)), isSpdx: false, plus: false };
  }

  private refOf(name: string): string {
    const words = name.slice(0, 60).match(/[a-z\d]+/gi) ?? [];
    const ref = this.refsByName.get(name) ?? ['LicenseRef', this.refsByName.size + 1, ...words].join('-');
    this.refsByName.set(name, ref);
    return ref;
  }
}
