// The module that left-out.slang imports. It is sound by itself too, but for what is asked for here.
// flags: --fwd last
module pointers;

public interface IStore { static void put(This *place, This value); }
public extension float : IStore { static void put(float *place, float value) { *place = value; } }
public float last(float *data) { return data[9]; } // <- error: a pointer is not supported
extern static const int batch_size;
public float twice(float x) { return 2 * x; }
