/** NuGet's rule: at most 100 word characters, joined by single dots or dashes. */
const PACKAGE_ID = /^(?=.{1,100}$)[\p{L}\p{M}\p{Nd}_]+(?:[.-][\p{L}\p{M}\p{Nd}_]+)*$/u;

export function isPackageId(id: string): boolean {
  return PACKAGE_ID.test(id);
}
