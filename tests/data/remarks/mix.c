int mix(int x)
{
	unsigned int y = x;

	y = y * y % (y | 3) + 77777;
	y = y * y % (x | 5) + 77777;
	return y * y % (x | 9);
}
