/** An id is words of .NET's `\w`, joined by single dots or dashes. New ids end at 100 characters, and old ones at 128. */
const PACKAGE_ID = /^(?=.{1,128}$)[\p{L}\p{M}\p{Nd}\p{Pc}]+(?:[.-][\p{L}\p{M}\p{Nd}\p{Pc}]+)*$/u;

export function isPackageId(id: string): boolean {
  return PACKAGE_ID.test(id);
}
