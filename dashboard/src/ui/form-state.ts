import { createContext, use, useLayoutEffect, useRef, type RefObject } from 'react';
import { ApiError } from '../api/error';

/** Throw this from a form's `onSubmit` to show the message beside the field with that name. */
export class FieldError extends Error {
  readonly field: string;

  constructor(field: string, message: string) {
    super(message);
    this.field = field;
  }
}

/** The service's refusal, which belongs beside this field unless it names another. */
class Refusal extends FieldError {}

/** For a request's `catch`: it shows a refusal with this status beside the field, as in `.catch(beside('email', 409))`. */
export function beside(field: string, status: number): (error: unknown) => never {
  return (error) => {
    throw error instanceof ApiError && error.status === status ? new Refusal(field, error.message) : error;
  };
}

/** Tells which of a form's fields the user has changed. */
export interface Edits {
  has(...fields: string[]): boolean;
  /**
   * Leaves out of a body whatever the user did not change, so that saving cannot undo someone else's change. A key goes
   * with the field of the same name, or with those that `fields` lists for it.
   */
  only<Body extends object>(body: Body, fields?: { [Key in keyof Body]?: readonly string[] }): Partial<Body>;
}

const valuesOf = (form: FormData, field: string): string => JSON.stringify(form.getAll(field));

/** Remembers what each field held before the user changed it. */
export class EditTracker {
  private readonly unedited = new Map<string, string>();
  private readonly edited = new Set<string>();

  isEdited(field: string): boolean {
    return this.edited.has(field);
  }

  /** Takes the field's present value for the one that the server has. */
  settle(form: FormData, field: string): void {
    this.unedited.set(field, valuesOf(form, field));
  }

  /** The server's value has changed under an edit, so going back to the earlier value is an edit too. */
  forgetOriginal(field: string): void {
    this.unedited.delete(field);
  }

  compare(form: FormData, field: string): void {
    if (valuesOf(form, field) === this.unedited.get(field)) this.edited.delete(field);
    else this.edited.add(field);
  }

  /** What was typed while the form was being saved stays an edit. */
  markSaved(saved: FormData, present: FormData): void {
    for (const field of this.edited) {
      this.settle(saved, field);
      this.compare(present, field);
    }
  }

  edits(): Edits {
    const edited = new Set(this.edited);
    const has = (...fields: string[]): boolean => fields.some((field) => edited.has(field));
    return {
      has,
      only<Body extends object>(body: Body, fields: Record<string, readonly string[] | undefined> = {}) {
        const entries = Object.entries(body).filter(([key]) => has(...(fields[key] ?? [key])));
        return Object.fromEntries(entries) as Partial<Body>;
      },
    };
  }
}

export interface FormFault {
  /** The id of the control, or of the group, that the message belongs beside. */
  id: string;
  message: string;
}

export const FormContext = createContext<{ tracker?: EditTracker; saves?: number; fault?: FormFault }>({});

/** Keeps a control at its default value as that changes, until the user edits it. A controlled one has no default. */
export function useServerValue<Control extends HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement>(
  property: 'value' | 'checked',
  value: unknown,
): RefObject<Control | null> {
  const ref = useRef<Control>(null);
  const { tracker, saves } = use(FormContext);
  useLayoutEffect(() => {
    const control = ref.current;
    if (!control?.form || !tracker) return;
    if (tracker.isEdited(control.name)) return tracker.forgetOriginal(control.name);
    if (value !== undefined) Object.assign(control, { [property]: value });
    tracker.settle(new FormData(control.form), control.name);
  }, [property, value, tracker, saves]);
  return ref;
}

/** The form's error, if it belongs beside the control or group with this id. */
export function useFault(id: string): string | undefined {
  const { fault } = use(FormContext);
  return fault?.id === id ? fault.message : undefined;
}

/** The API's sentences begin with a field's path, as in `repository.url must be…` and `paths[1] must be…`. */
const API_SENTENCE = /^(?:[\w[\]]+\.)*?(\w+)(?:\[(\d+)\])? (.*)$/s;
const CAMEL_CASE = /\b[a-z]+[A-Z]\w*/g;

/** Finds the field that an error is about, and says the error with the form's labels in place of the API's names. */
export function faultOf(form: HTMLFormElement, error: Error): (FormFault & { control: HTMLElement }) | undefined {
  const [, name = '', index, rest = ''] = API_SENTENCE.exec(error.message) ?? [];
  const field = error instanceof FieldError && !(error instanceof Refusal) ? undefined : fieldNamed(form, name);
  if (!field) {
    const given = error instanceof FieldError ? fieldNamed(form, error.field) : undefined;
    return given && { ...given, message: error.message };
  }
  const subject = index === undefined ? field.label : `Entry ${Number(index) + 1} of “${field.label}”`;
  const predicate = rest.replace(CAMEL_CASE, (word) => fieldNamed(form, word)?.label.toLowerCase() ?? word);
  return { ...field, message: `${subject} ${predicate}` };
}

function fieldNamed(
  form: HTMLFormElement,
  name: string,
): { id: string; label: string; control: HTMLElement } | undefined {
  const control = form.querySelector<HTMLInputElement>(`[name="${CSS.escape(name)}"]`);
  // A checkbox has no id, and its group speaks for it.
  const holder = control?.id ? control : control?.closest('fieldset');
  const label = control?.id ? control.labels?.[0] : holder?.querySelector('legend');
  return control && holder && label ? { id: holder.id, label: label.textContent, control } : undefined;
}
