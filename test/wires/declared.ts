// Holds a value against a type that an SDK declares, field by field.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import ts from 'typescript';
import { childrenOf, type Field, isObject, kindOf } from './fields';

export interface Misfit extends Field {
  problem: 'is not declared' | 'is declared otherwise' | 'is required';
}

/** `source` is a type as it would be written in `folder`. Gives the fields of a value that do not fit it. */
export function declaredBy(folder: string, source: string): (field: Field) => Misfit[] {
  const file = join(folder, 'declared.mts');
  writeFileSync(file, `export type Declared = ${source};\n`);
  const options = { strict: true, module: ts.ModuleKind.NodeNext, types: [], lib: ['lib.es2023.d.ts'] };
  const program = ts.createProgram([file], options);
  const checker = program.getTypeChecker();
  const sourceFile = program.getSourceFile(file);
  // A type that is not found is `any`, which everything would fit.
  const [error] = program.getSemanticDiagnostics(sourceFile);
  if (error) throw new Error(`${source}: ${ts.flattenDiagnosticMessageText(error.messageText, ' ')}`);

  function fitsPlainly(type: ts.Type, value: unknown): boolean {
    if (type.isLiteral()) return type.value === value;
    // `string & {}` leaves a list of known names open. Only the known ones count.
    return (
      !type.isIntersection() && [kindOf(value), JSON.stringify(value)].includes(checker.typeToString(type))
    );
  }

  function objectMisfits(type: ts.Type, field: Field): Misfit[] {
    const absent = type
      .getProperties()
      .filter(({ name, flags }) => !(flags & ts.SymbolFlags.Optional) && !(name in (field.value as object)))
      .map(({ name }): Misfit => ({
        path: `${field.path}.${name}`,
        value: undefined,
        problem: 'is required',
      }));
    const present = childrenOf(field).flatMap((child): Misfit[] => {
      const property = type.getProperty(child.key);
      const declared = property ? checker.getTypeOfSymbol(property) : type.getStringIndexType();
      return declared ? misfits(declared, child) : [{ ...child, problem: 'is not declared' }];
    });
    return [...absent, ...present];
  }

  /** Undefined if the value is another kind of thing altogether. */
  function misfitsAs(type: ts.Type, field: Field): Misfit[] | undefined {
    const { value } = field;
    if (type.flags & (ts.TypeFlags.Any | ts.TypeFlags.Unknown)) return [];
    if (!isObject(value)) return fitsPlainly(type, value) ? [] : undefined;
    const parts = type.isIntersection() ? type.types : [type];
    if (!parts.every(({ flags }) => flags & ts.TypeFlags.Object)) return undefined;
    if (checker.isArrayType(type) !== Array.isArray(value)) return undefined;
    if (Array.isArray(value))
      return childrenOf(field).flatMap((item) => misfits(type.getNumberIndexType(), item));
    const found = objectMisfits(type, field);
    const isOtherVariant = found.some(({ path }) =>
      [`${field.path}.type`, `${field.path}.role`].includes(path),
    );
    return isOtherVariant ? undefined : found;
  }

  function misfits(type: ts.Type, field: Field): Misfit[] {
    const variants = (type.isUnion() ? type.types : [type]).map((it) => misfitsAs(it, field)).filter(Boolean);
    return (
      variants.sort((a, b) => a.length - b.length)[0] ?? [{ ...field, problem: 'is declared otherwise' }]
    );
  }

  const declared = checker.getTypeAtLocation(sourceFile.statements[0]);
  return (field) => misfits(declared, field);
}
