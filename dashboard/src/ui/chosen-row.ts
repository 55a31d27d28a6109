import { useState } from 'react';

/** The row that a dialog is open for, as the list has it now. It is undefined again once the row has been deleted. */
export function useChosenRow<Item extends { id: string }>(
  rows: readonly Item[] | undefined,
): [Item | undefined, (row: Item | undefined) => void] {
  const [id, setId] = useState<string>();
  return [rows?.find((row) => row.id === id), (row) => setId(row?.id)];
}
