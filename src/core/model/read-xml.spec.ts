import { readXml } from './read-xml.js';

const read = (content) => readXml({ path: 'App.csproj', content });

it('keeps local names, text and the line on which each element starts', () => {
  const root = read(
    '\n<?xml version="1.0" encoding="utf-16"?>\r\n<m:A>\r\n<B\r\n c="&lt;">1<!-- x -->.<![CDATA[2]]></B></m:A>',
  );
  expect(root).toMatchObject({ name: 'A', line: 3 });
  expect(root.children).toMatchObject([{ name: 'B', line: 4, text: '1.2', attributes: { c: '<' } }]);
});

it.each([
  ['<A>\n<B>\n</A>', /App.csproj is not valid XML: unexpected close tag at line 3\./],
  ['<A>\n&nbsp;</A>', /undefined entity at line 2/],
  ['<A>\n<<<<<<< HEAD\n</A>', /merge conflict at line 2/],
  ['<!DOCTYPE A [<!ENTITY a "a"><!ENTITY b "&a;&a;">]><A>&b;</A>', /declares entities/],
  ['<!DOCTYPE A [<!ENTITY a SYSTEM "other.txt">]><A>&a;</A>', /declares entities/],
  ['<A>'.repeat(201), /more than 200 levels/],
  ['<!-- nothing -->', /root element/],
])('refuses malformed or explosive XML (%#)', (content, message) => {
  expect(() => read(content)).toThrow(message);
});

it('reads 200 levels', () => {
  expect(read('<A>'.repeat(200) + '</A>'.repeat(200)).children).toHaveLength(1);
});
