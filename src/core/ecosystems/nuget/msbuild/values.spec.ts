import { Allowance, OverAllowance } from '../../../model/allowance.js';
import { Budget } from './values.js';

it('refuses projects that together take too much, though each is within its own budget', () => {
  const allowance = new Allowance();
  const evaluate = (path) => new Budget(path, allowance).spend(390_000_000);
  for (let at = 0; at < 51; at += 1) evaluate('early.csproj');
  expect(() => evaluate('late.csproj')).toThrow('late.csproj cannot be evaluated: the projects take too many steps');
});

it("tells the caller's own limit from a fault of the file", () => {
  expect(() => new Budget('a.csproj', new Allowance(1000)).spend(1001)).toThrow(OverAllowance);
});
