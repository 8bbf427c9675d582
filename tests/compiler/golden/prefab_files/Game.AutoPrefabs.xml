<Prefabs Namespace="Game">
    <Prefab Name="Player" FormerName="hero main-character" Description="One for each client.">
        <Use Component="NetworkTransformComponent"/>
        <Use Component="Health">
            <Set Name="MaxHealth" Value="150"/>
            <Set Name="Armour" Value="{2, 3}"/>
        </Use>
        <Local Class="prefab_files.by_hand.Sprite">
            <Set Name="image" Value="'start.png'"/>
            <Set Name="size" Value="{16, 24}"/>
        </Local>
    </Prefab>
    <Prefab Name="FinalBoss" Extends="Player" AlwaysRelevant="true" Priority="2.5">
        <Use Component="Health" Controller="prefab_files.by_hand.Regenerating">
            <Set Name="Armour"><Set Name="Rear" Value="9"/></Set>
            <Set Name="Team" Value="Blue"/>
        </Use>
        <Local Class="prefab_files.by_hand.Sprite">
            <Set Name="image" Import="prefab_files.by_hand.BOSS_IMAGE"/>
        </Local>
    </Prefab>
    <Prefab Name="Vehicle" IsAbstract="true">
        <Use Component="NetworkTransformComponent"/>
        <Use Component="Health"/>
        <Use Component="LatticeDeformationComponent">
            <Set Name="Resolution" Value="{20, 8, 6}"/>
            <Set Name="Authority" Value="OwningClient"/>
        </Use>
    </Prefab>
</Prefabs>
