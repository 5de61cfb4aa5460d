// One input of the form: pasted text, or files. Whichever came last counts.

import { unboundedBytesOf } from "../src/bytes.js";

export interface Input {
  name: string;
  bytes: Uint8Array;
}

export class Field {
  private readonly text: HTMLTextAreaElement;
  private readonly picker: HTMLInputElement;
  private readonly clear: HTMLButtonElement;

  constructor(
    readonly box: HTMLElement,
    private readonly onChange: () => void,
  ) {
    this.text = box.querySelector("textarea") as HTMLTextAreaElement;
    this.picker = box.querySelector("input") as HTMLInputElement;
    this.clear = box.querySelector("button") as HTMLButtonElement;
    this.text.addEventListener("input", () => {
      this.picker.value = "";
      this.changed();
    });
    this.picker.addEventListener("change", () => {
      this.text.value = "";
      this.changed();
    });
    this.clear.addEventListener("click", () => {
      this.text.value = "";
      this.picker.value = "";
      this.text.focus();
      this.changed();
    });
  }

  get isEmpty(): boolean {
    return !this.picker.files?.length && this.text.value.trim() === "";
  }

  drop(files: FileList): void {
    this.picker.files = files;
    this.text.value = "";
    this.changed();
  }

  /** Files stay bytes: as text, invalid UTF-8 would be mended before it was judged. */
  async *read(): AsyncGenerator<Input> {
    for (const file of [...(this.picker.files ?? [])]) {
      const buffer = await file.arrayBuffer().catch(() => {
        throw new Error(`${file.name} cannot be read. It may be a folder, or may have changed.`);
      });
      yield { name: file.name, bytes: new Uint8Array(buffer) };
    }
    if (this.text.value.trim() !== "") {
      yield { name: "pasted", bytes: unboundedBytesOf(this.text.value) };
    }
  }

  private changed(): void {
    this.clear.hidden = this.isEmpty;
    this.onChange();
  }
}
