/* Follows the kernel source when test_symplectic.c builds it with 113-bit numbers. */

/* Takes `count` steps from y = (q, p, t), on the energy level of `start`. */
void take_steps(const double *constants, const scalar *start, scalar step, int count, scalar *y)
{
    pd_motion motion = {.step = step};
    for (int i = 0; i < PD_CONSTANTS; i++)
        motion.setting.fixed[i] = constants[i];
    pd_pose pose;
    pd_pose_place(&pose, start, 0);
    pd_model_energy(&motion.setting, &pose, start + PD_COORDINATES, &motion.setting.level);

    for (int v = 0; v <= PD_CLOCK; v++)
        motion.from.y[v] = y[v];
    pd_first_step(&motion);
    for (int i = 1; i < count; i++) {
        pd_move_on(&motion);
        pd_next_steps(&motion, 1);
    }
    for (int v = 0; v <= PD_CLOCK; v++)
        y[v] = motion.to.y[v] + (v < PD_COORDINATES ? PD_TWO_PI * motion.setting.turns[v] : 0);
}
