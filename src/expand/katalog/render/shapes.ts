import * as z from 'zod';

/** What a schema accepts at one place, without the wrappers and unions around it. Empty where anything will do. */
export type Shape = readonly z.core.$ZodType[];

const known = new WeakMap<z.core.$ZodType, Shape>();

function alternativesOf(schema: z.core.$ZodType): Shape {
  if (schema instanceof z.ZodOptional) return shapeOf(schema.unwrap());
  if (schema instanceof z.ZodPipe) return shapeOf(schema.in);
  return schema instanceof z.ZodUnion ? schema.options.flatMap(shapeOf) : [schema];
}

export function shapeOf(schema: z.core.$ZodType): Shape {
  const shape = known.get(schema) ?? alternativesOf(schema);
  known.set(schema, shape);
  return shape;
}

/** The shape of an item or a member. */
export function shapeAt(shape: Shape, step: string | number): Shape {
  return shape.flatMap((schema) => {
    if (typeof step === 'number') return schema instanceof z.ZodArray ? shapeOf(schema.element) : [];
    if (schema instanceof z.ZodRecord) return shapeOf(schema.valueType);
    return schema instanceof z.ZodObject && Object.hasOwn(schema.shape, step) ? shapeOf(schema.shape[step]) : [];
  });
}

/** Whether only a list or a map will do, so that text would be an error. */
export function isCollection(shape: Shape): boolean {
  return shape.length > 0 && shape.every((schema) => ['array', 'object', 'record'].includes(schema._zod.def.type));
}
